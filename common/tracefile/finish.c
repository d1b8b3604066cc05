/*
 * A standard file keeps each CPU's chunks together, while a spool has them as they arrived.
 * Finishing copies them, still compressed, into that order.
 */
#include <limits.h>
#include <poll.h>

#include "common/tracefile/facts.h"
#include "common/tracefile/head.h"
#include "common/tracefile/input.h"

#define FLUSH_BYTES (256 << 10)

struct output {
	int fd;
	tracefile_wait *wait; /* or NULL */
	uint64_t size;
	struct encoder pending;
	struct encoder loss; /* the chunk that stands for damage */
};

static void output_cleanup(struct output *out)
{
	encoder_cleanup(&out->pending);
	encoder_cleanup(&out->loss);
}

static int flush(struct output *out, struct error *err)
{
	struct buffer *bytes = &out->pending.bytes;

	for (size_t done = 0; done < bytes->size;) {
		int rc = out->wait ? out->wait(out->fd, err) : 0;

		if (rc < 0)
			return rc;

		ssize_t written = write(out->fd, bytes->data + done,
					MIN(bytes->size - done, out->wait ? PIPE_BUF : SIZE_MAX));

		/* Whoever shares our stdout may have made it non-blocking. */
		if (written < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ .fd = out->fd, .events = POLLOUT }, 1, -1);
		else if (written < 0 && errno != EINTR)
			return error_errno(err, "cannot write the finished recording");
		done += MAX(written, 0);
	}
	out->size += bytes->size;
	buffer_truncate(bytes, 0);
	return 0;
}

static int copy(const struct tracefile *spool, struct extent extent, struct output *out,
		struct error *err)
{
	int rc = input_read(spool, extent, "events", &out->pending.bytes, err);

	return rc == 0 && out->pending.bytes.size >= FLUSH_BYTES ? flush(out, err) : rc;
}

static int compare_streams(const void *left, const void *right)
{
	const struct tracefile_stream *a = left, *b = right;

	return a->instance != b->instance ? COMPARE(a->instance, b->instance)
					  : COMPARE(a->cpu, b->cpu);
}

static int pack_loss(const struct tracefile *spool, struct encoder *out, struct error *err)
{
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();
	AUTO(buffer) struct buffer page = { 0 };

	damage_add_loss_page(spool, &page);
	return chunk_pack(packer, buffer_slice(&page), out, err);
}

static void plan_streams(struct tracefile *spool, uint64_t loss_size)
{
	ARRAY_SORT(spool->streams, compare_streams);
	ARRAY_EACH(stream, spool->streams) {
		stream->data.size = 4; /* the count of chunks */
		ARRAY_EACH(chunk, stream->chunks)
			stream->data.size += chunk->size ? chunk->size : loss_size;
		spool->cpu_count = MAX(spool->cpu_count, stream->cpu + 1);
	}
}

/* The one record that says how the recording ended. */
static void encode_ending(const struct tracefile *spool, struct encoder *out)
{
	size_t start =
		encoder_begin_record(out, spool->has_end ? ID_RECORD_END : ID_RECORD_CHECKPOINT);

	if (!spool->has_end)
		encoder_number(out, spool->checkpoint, 8);
	encoder_end_record(out, start);
}

static int encode_damage_notes(const struct damage *damage, struct encoder *out, struct error *err)
{
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();
	AUTO(mem) char *text = damage_describe(damage);
	AUTO(buffer) struct buffer notes = { 0 };
	const char fact[] = FACT_DAMAGED "\0"
					 "1";
	size_t start = encoder_begin_record(out, ID_RECORD_NOTES);

	note_encode(&(struct note){ .kind = NOTE_WARNING, .bytes = slice_of(text) }, &notes);
	note_encode(&(struct note){ .kind = NOTE_FACT, .bytes = { fact, sizeof(fact) - 1 } },
		    &notes);

	int rc = chunk_pack(packer, buffer_slice(&notes), out, err);

	encoder_end_record(out, start);
	return rc;
}

static int write_head_and_notes(const struct tracefile *spool, struct output *out,
				struct error *err)
{
	AUTO(buffer) struct buffer kallsyms = { 0 };
	AUTO(buffer) struct buffer cmdlines = { 0 };
	AUTO(encoder) struct encoder ending = { .big_endian = spool->big_endian };
	int rc = tracefile_read_text(spool, TRACEFILE_KALLSYMS, &kallsyms, err);

	if (rc == 0)
		rc = tracefile_read_text(spool, TRACEFILE_CMDLINES, &cmdlines, err);
	encode_ending(spool, &ending);
	if (rc == 0 && spool->damage.places)
		rc = encode_damage_notes(&spool->damage, &ending, err);
	if (rc < 0)
		return rc;

	struct head head = { .file = spool,
			     .kallsyms = buffer_slice(&kallsyms),
			     .cmdlines = buffer_slice(&cmdlines),
			     .records_size = ending.bytes.size };

	ARRAY_EACH(notes, spool->notes)
		head.records_size += notes->size;
	ARRAY_EACH(samples, spool->samples)
		head.records_size += samples->size;
	rc = head_encode(&head, &out->pending, err);
	encoder_bytes(&out->pending, buffer_slice(&ending.bytes));
	for (size_t i = 0; i < spool->notes.count && rc == 0; i++)
		rc = copy(spool, spool->notes.items[i], out, err);
	for (size_t i = 0; i < spool->samples.count && rc == 0; i++)
		rc = copy(spool, spool->samples.items[i], out, err);
	return rc;
}

static int write_streams(const struct tracefile *spool, struct output *out, struct error *err)
{
	ARRAY_EACH(stream, spool->streams) {
		if (stream == spool->streams.items || stream->instance != stream[-1].instance)
			encoder_section_header(&out->pending, ID_BUFFER, SECTION_IS_COMPRESSED,
					       head_data_size(spool, stream->instance));
		encoder_number(&out->pending, stream->chunks.count, 4);
		ARRAY_EACH(chunk, stream->chunks) {
			int rc = copy(spool, *chunk, out, err);

			if (rc < 0)
				return rc;
			if (!chunk->size)
				encoder_bytes(&out->pending, buffer_slice(&out->loss.bytes));
		}
	}
	return flush(out, err);
}

int tracefile_finish_paced(int spool_fd, int out_fd, tracefile_wait *wait,
			   struct tracefile_finished *result, struct error *err)
{
	AUTO(tracefile) struct tracefile *spool = NULL;
	AUTO(output) struct output out = { .fd = out_fd, .wait = wait };
	int rc = tracefile_open(spool_fd, &spool, err);

	if (rc < 0)
		return rc;
	if (!spool->is_spool)
		return error_set(err, -EALREADY, "it is already finished");
	out.pending.big_endian = out.loss.big_endian = spool->big_endian;
	rc = spool->damage.places ? pack_loss(spool, &out.loss, err) : 0;
	plan_streams(spool, out.loss.bytes.size);
	if (rc == 0)
		rc = write_head_and_notes(spool, &out, err);
	if (rc == 0)
		rc = write_streams(spool, &out, err);

	uint64_t whole = MIN(spool->records.offset + spool->records.size, spool->size);

	*result = (struct tracefile_finished){ spool->has_end, out.size, spool->size - whole,
					       spool->damage };
	return rc;
}

int tracefile_finish(int spool_fd, int out_fd, struct tracefile_finished *result, struct error *err)
{
	return tracefile_finish_paced(spool_fd, out_fd, NULL, result, err);
}
