#include "analyzer/ingest/dat/read_ahead.h"

#include "common/base/job_thread.h"
#include "common/base/mem.h"

/* What all streams together may hold unpacked. Real chunks are 40 to 256 KB for each CPU. */
#define MAX_HELD_MB 1024
/* Reading ahead doubles what a stream holds, so it stops at this much. */
#define AHEAD_BYTES ((size_t)16 << 20)

struct stream_state {
	struct read_ahead *ahead;
	uint64_t ticket; /* of the job that is using the next three fields, or 0 */
	struct page_reader reader;
	int rc;
	struct error *error;
	struct buffer pages; /* the batch in use */
	size_t held_bytes;
	uint64_t bytes_given;
};

struct read_ahead {
	struct job_thread *jobs;
	struct stream_state *streams;
	size_t count, held_bytes;
	uint64_t bytes_given, last_ticket;
	/* For one read_batch() at a time. */
	struct unpacker unpacker;
	struct buffer packed;
};

struct read_ahead *read_ahead_new(const struct tracefile *file)
{
	struct read_ahead *ahead = mem_new(1, sizeof(*ahead));

	ahead->jobs = job_thread_new();
	ahead->count = file->streams.count;
	ahead->streams = mem_new(ahead->count, sizeof(*ahead->streams));
	for (size_t i = 0; i < ahead->count; i++)
		ahead->streams[i] =
			(struct stream_state){ .ahead = ahead,
					       .reader = { .file = file,
							   .stream = &file->streams.items[i] } };
	return ahead;
}

void read_ahead_free(struct read_ahead *ahead)
{
	if (!ahead)
		return;
	job_thread_free(ahead->jobs);
	for (size_t i = 0; i < ahead->count; i++) {
		page_reader_cleanup(&ahead->streams[i].reader);
		buffer_cleanup(&ahead->streams[i].pages);
		free(ahead->streams[i].error);
	}
	free(ahead->streams);
	unpacker_cleanup(&ahead->unpacker);
	buffer_cleanup(&ahead->packed);
	free(ahead);
}

static void read_batch(void *argument)
{
	struct stream_state *state = argument;
	struct error error;

	state->rc = page_reader_next(&state->reader, &state->ahead->unpacker, &state->ahead->packed,
				     &error);
	if (state->rc >= 0)
		return;
	if (!state->error)
		state->error = mem_new(1, sizeof(error));
	*state->error = error;
}

static void swap_pages(struct stream_state *state)
{
	struct buffer other = state->pages;

	state->pages = state->reader.pages;
	state->reader.pages = other;
}

static void account(struct read_ahead *ahead, struct stream_state *state)
{
	ahead->held_bytes += state->pages.capacity - state->held_bytes;
	state->held_bytes = state->pages.capacity;
	ahead->bytes_given += state->reader.bytes_read - state->bytes_given;
	state->bytes_given = state->reader.bytes_read;
}

int read_ahead_next(struct read_ahead *ahead, size_t stream, struct slice *pages, struct error *err)
{
	struct stream_state *state = &ahead->streams[stream];

	if (state->ticket) {
		job_thread_wait(ahead->jobs, state->ticket);
	} else {
		job_thread_wait(ahead->jobs, ahead->last_ticket);
		swap_pages(state);
		read_batch(state);
	}
	swap_pages(state);
	account(ahead, state);
	*pages = buffer_slice(&state->pages);
	state->ticket = 0;

	int rc = state->rc;

	if (rc < 0)
		*err = *state->error;
	if (ahead->held_bytes > (size_t)MAX_HELD_MB << 20)
		return error_set(err, -EFBIG,
				 "its CPUs' chunks unpack to more than %d MB at once, the limit",
				 MAX_HELD_MB);
	if (rc > 0 && ahead->held_bytes <= AHEAD_BYTES)
		ahead->last_ticket = state->ticket =
			job_thread_post(ahead->jobs, read_batch, state);
	else
		buffer_cleanup(&state->reader.pages);
	return rc;
}

uint64_t read_ahead_bytes(const struct read_ahead *ahead)
{
	return ahead->bytes_given;
}
