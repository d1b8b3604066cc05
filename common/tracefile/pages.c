#include "common/tracefile/pages.h"

#include "common/tracefile/input.h"

#define PLAIN_BATCH_BYTES (128 << 10)

static int next_plain(struct page_finder *finder, struct page_batch *out, struct error *err)
{
	const struct tracefile_stream *stream = finder->stream;
	uint64_t left = stream->data.size - finder->bytes_found;
	uint64_t wanted = MIN(left, roundup(PLAIN_BATCH_BYTES, stream->page_size));
	uint64_t there = finder->file->size - MIN(finder->offset, finder->file->size);

	if (!left)
		return 0;
	if (there < wanted)
		wanted = there - there % stream->page_size;
	if (!wanted)
		return input_cut(err, "events");
	*out = (struct page_batch){ BATCH_PLAIN, { finder->offset, wanted }, wanted };
	finder->offset += wanted;
	finder->bytes_found += wanted;
	return 1;
}

static int next_chunk(struct page_finder *finder, struct page_batch *out, struct error *err)
{
	const struct tracefile *file = finder->file;
	AUTO(buffer) struct buffer header = { 0 };
	int rc = input_read(file, (struct extent){ finder->offset, CHUNK_HEADER_BYTES }, "events",
			    &header, err);

	if (rc < 0)
		return rc;
	*out = (struct page_batch){ BATCH_PACKED,
				    { finder->offset + header.size,
				      load_u32(header.data, file->big_endian) },
				    load_u32(header.data + 4, file->big_endian) };
	if (out->plain_size > TRACEFILE_MAX_SECTION)
		return input_too_large(err, "a chunk of events that unpacks to more than %d MB",
				       TRACEFILE_MAX_SECTION_MB);
	finder->offset += header.size + out->extent.size;
	finder->bytes_found += header.size + out->extent.size;
	return 1;
}

/* Chunks are counted, since some writers leave the count's own bytes out of the data's size. */
static int read_chunk_count(struct page_finder *finder, struct error *err)
{
	AUTO(buffer) struct buffer count = { 0 };
	int rc = input_read(finder->file, (struct extent){ finder->offset, 4 }, "events", &count,
			    err);

	if (rc < 0)
		return rc;
	finder->chunks_left = load_u32(count.data, finder->file->big_endian);
	finder->offset += 4;
	return 0;
}

static int next_batch(struct page_finder *finder, struct page_batch *out, struct error *err)
{
	const struct tracefile_stream *stream = finder->stream;
	bool is_first = !finder->has_begun;

	finder->has_begun = true;
	if (stream->chunks.count) {
		if (finder->chunks_left == stream->chunks.count)
			return 0;

		struct extent chunk = stream->chunks.items[finder->chunks_left++];

		if (!chunk.size) {
			*out = (struct page_batch){ BATCH_LOST, chunk, stream->page_size };
			return 1;
		}
		finder->offset = chunk.offset;
		return next_chunk(finder, out, err);
	}
	if (is_first)
		finder->offset = stream->data.offset;
	if (!stream->is_packed)
		return next_plain(finder, out, err);

	int rc = is_first ? read_chunk_count(finder, err) : 0;

	if (rc < 0 || !finder->chunks_left)
		return rc;
	if (finder->bytes_found >= stream->data.size)
		return input_cut(err, "events");
	finder->chunks_left--;
	return next_chunk(finder, out, err);
}

int page_finder_next(struct page_finder *finder, struct page_batch *out, struct error *err)
{
	int rc = finder->has_ended ? 0 : next_batch(finder, out, err);

	finder->has_ended = rc <= 0;
	return rc;
}

int page_batch_read(const struct tracefile *file, const struct page_batch *batch,
		    struct unpacker *unpacker, struct buffer *packed, struct buffer *pages,
		    struct error *err)
{
	buffer_truncate(pages, 0);
	buffer_truncate(packed, 0);
	if (batch->kind == BATCH_LOST) {
		damage_add_loss_page(file, pages);
		return 1;
	}

	int rc = input_read(file, batch->extent, "events",
			    batch->kind == BATCH_PLAIN ? pages : packed, err);

	if (rc < 0)
		return rc;
	if (batch->kind == BATCH_PACKED &&
	    !unpacker_run(unpacker, file->codec, buffer_slice(packed), batch->plain_size, pages))
		return input_damaged(err, "events");
	return 1;
}
