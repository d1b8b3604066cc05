#include "common/tracefile/pages.h"

#include "common/tracefile/input.h"

#define PLAIN_BATCH_BYTES (128 << 10)

void page_reader_cleanup(struct page_reader *reader)
{
	buffer_cleanup(&reader->pages);
}

static int next_plain(struct page_reader *reader, struct error *err)
{
	const struct tracefile_stream *stream = reader->stream;
	uint64_t left = stream->data.size - reader->bytes_read;
	uint64_t wanted = MIN(left, roundup(PLAIN_BATCH_BYTES, stream->page_size));
	uint64_t there = reader->file->size - MIN(reader->offset, reader->file->size);

	if (!left)
		return 0;
	if (there < wanted)
		wanted = there - there % stream->page_size;
	if (!wanted)
		return input_cut(err, "events");

	int rc = input_read(reader->file, (struct extent){ reader->offset, wanted }, "events",
			    &reader->pages, err);

	reader->offset += wanted;
	reader->bytes_read += wanted;
	return rc < 0 ? rc : 1;
}

static int read_chunk(struct page_reader *reader, struct unpacker *unpacker, struct buffer *packed,
		      struct error *err)
{
	const struct tracefile *file = reader->file;
	struct extent header = { reader->offset, CHUNK_HEADER_BYTES };

	buffer_truncate(packed, 0);

	int rc = input_read(file, header, "events", packed, err);

	if (rc < 0)
		return rc;

	struct extent body = { header.offset + header.size,
			       load_u32(packed->data, file->big_endian) };
	uint32_t plain_size = load_u32(packed->data + 4, file->big_endian);

	if (plain_size > TRACEFILE_MAX_SECTION)
		return input_too_large(err, "a chunk of events that unpacks to more than %d MB",
				       TRACEFILE_MAX_SECTION_MB);
	buffer_truncate(packed, 0);
	rc = input_read(file, body, "events", packed, err);
	if (rc < 0)
		return rc;
	reader->offset = body.offset + body.size;
	reader->bytes_read += header.size + body.size;
	if (!unpacker_run(unpacker, file->codec, buffer_slice(packed), plain_size, &reader->pages))
		return input_damaged(err, "events");
	return 1;
}

/* Chunks are counted, since some writers leave the count's own bytes out of the data's size. */
static int read_chunk_count(struct page_reader *reader, struct buffer *packed, struct error *err)
{
	buffer_truncate(packed, 0);

	int rc = input_read(reader->file, (struct extent){ reader->offset, 4 }, "events", packed,
			    err);

	if (rc < 0)
		return rc;
	reader->chunks_left = load_u32(packed->data, reader->file->big_endian);
	reader->offset += 4;
	return 0;
}

static int next_batch(struct page_reader *reader, struct unpacker *unpacker, struct buffer *packed,
		      struct error *err)
{
	const struct tracefile_stream *stream = reader->stream;
	bool is_first = !reader->has_begun;

	reader->has_begun = true;
	if (stream->chunks.count) {
		if (reader->chunks_left == stream->chunks.count)
			return 0;

		struct extent chunk = stream->chunks.items[reader->chunks_left++];

		if (!chunk.size) {
			damage_add_loss_page(reader->file, &reader->pages);
			return 1;
		}
		reader->offset = chunk.offset;
		return read_chunk(reader, unpacker, packed, err);
	}
	if (is_first)
		reader->offset = stream->data.offset;
	if (!stream->is_packed)
		return next_plain(reader, err);

	int rc = is_first ? read_chunk_count(reader, packed, err) : 0;

	if (rc < 0 || !reader->chunks_left)
		return rc;
	if (reader->bytes_read >= stream->data.size)
		return input_cut(err, "events");
	reader->chunks_left--;
	return read_chunk(reader, unpacker, packed, err);
}

int page_reader_next(struct page_reader *reader, struct unpacker *unpacker, struct buffer *packed,
		     struct error *err)
{
	buffer_truncate(&reader->pages, 0);

	int rc = reader->has_ended ? 0 : next_batch(reader, unpacker, packed, err);

	if (rc <= 0 && rc != -EBADMSG) {
		reader->has_ended = true;
		buffer_cleanup(&reader->pages);
	}
	return rc;
}
