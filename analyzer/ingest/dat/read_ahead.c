#include "analyzer/ingest/dat/read_ahead.h"

#include "common/base/job_thread.h"
#include "common/base/mem.h"

/* What all streams together may hold unpacked. Real chunks are 40 to 256 KB for each CPU. */
#define MAX_HELD_MB 1024
/* Reading ahead doubles what a stream holds, so it stops at this much. */
#define AHEAD_BYTES ((size_t)16 << 20)

struct track {
	struct read_ahead *ahead;
	uint64_t ticket; /* of the job that has the next three, or 0 */
	struct page_reader reader;
	int rc;
	struct error *error;
	struct buffer pages; /* the batch in use */
	size_t held_bytes;
	uint64_t bytes_given;
};

struct read_ahead {
	struct helper *helper;
	struct track *tracks;
	size_t count, held_bytes;
	uint64_t bytes_given, last_ticket;
	/* For one read_batch() at a time. */
	struct unpacker unpacker;
	struct buffer packed;
};

struct read_ahead *read_ahead_new(const struct tracefile *file)
{
	struct read_ahead *ahead = mem_new(1, sizeof(*ahead));

	ahead->helper = helper_new();
	ahead->count = file->streams.count;
	ahead->tracks = mem_new(ahead->count, sizeof(*ahead->tracks));
	for (size_t i = 0; i < ahead->count; i++)
		ahead->tracks[i] =
			(struct track){ .ahead = ahead,
					.reader = { .file = file,
						    .stream = &file->streams.items[i] } };
	return ahead;
}

void read_ahead_free(struct read_ahead *ahead)
{
	if (!ahead)
		return;
	helper_free(ahead->helper);
	for (size_t i = 0; i < ahead->count; i++) {
		page_reader_cleanup(&ahead->tracks[i].reader);
		buffer_cleanup(&ahead->tracks[i].pages);
		free(ahead->tracks[i].error);
	}
	free(ahead->tracks);
	unpacker_cleanup(&ahead->unpacker);
	buffer_cleanup(&ahead->packed);
	free(ahead);
}

static void read_batch(void *argument)
{
	struct track *track = argument;
	struct error error;

	track->rc = page_reader_next(&track->reader, &track->ahead->unpacker, &track->ahead->packed,
				     &error);
	if (track->rc >= 0)
		return;
	if (!track->error)
		track->error = mem_new(1, sizeof(error));
	*track->error = error;
}

static void swap_pages(struct track *track)
{
	struct buffer other = track->pages;

	track->pages = track->reader.pages;
	track->reader.pages = other;
}

static void account(struct read_ahead *ahead, struct track *track)
{
	ahead->held_bytes += track->pages.capacity - track->held_bytes;
	track->held_bytes = track->pages.capacity;
	ahead->bytes_given += track->reader.bytes_read - track->bytes_given;
	track->bytes_given = track->reader.bytes_read;
}

int read_ahead_next(struct read_ahead *ahead, size_t stream, struct slice *pages, struct error *err)
{
	struct track *track = &ahead->tracks[stream];

	if (track->ticket) {
		helper_wait(ahead->helper, track->ticket);
	} else {
		helper_wait(ahead->helper, ahead->last_ticket);
		swap_pages(track);
		read_batch(track);
	}
	swap_pages(track);
	account(ahead, track);
	*pages = buffer_slice(&track->pages);
	track->ticket = 0;

	int rc = track->rc;

	if (rc < 0)
		*err = *track->error;
	if (ahead->held_bytes > (size_t)MAX_HELD_MB << 20)
		return error_set(err, -EFBIG,
				 "its CPUs' chunks unpack to more than %d MB at once, the limit",
				 MAX_HELD_MB);
	if (rc > 0 && ahead->held_bytes <= AHEAD_BYTES)
		ahead->last_ticket = track->ticket = helper_post(ahead->helper, read_batch, track);
	else
		buffer_cleanup(&track->reader.pages);
	return rc;
}

uint64_t read_ahead_bytes(const struct read_ahead *ahead)
{
	return ahead->bytes_given;
}
