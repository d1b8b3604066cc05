#include "analyzer/ingest/dat/read_ahead.h"

#include <malloc.h>
#include <pthread.h>

#include "common/base/workers.h"

/* What all streams together may hold unpacked. Real chunks are 40 to 256 KB for each CPU. */
#define MAX_HELD_MB 1024
/* The batches that have not been asked for yet take up to this much, and so many of one stream. */
#define AHEAD_BYTES ((size_t)64 << 20)
#define AHEAD_BATCHES 6
/* A larger batch would not stay in a CPU's own cache. */
#define MOST_COPIED_BYTES (512 << 10)

struct slot {
	struct read_ahead *ahead;
	struct slot *next; /* in its stream, or among the spare ones */
	struct work_group work;
	struct page_batch batch;
	struct buffer pages;
	int rc;
	struct error *error; /* made at the first failure */
};

struct stream_state {
	struct page_finder finder;
	struct slot *given, *first, *last; /* the one in use, and those ahead of it */
	unsigned count;			   /* of those */
};

/* What a thread needs to read a batch. */
struct tools {
	struct unpacker unpacker;
	struct buffer packed, pages;
};

struct read_ahead {
	const struct tracefile *file;
	pthread_t reader;
	struct stream_state *streams;
	struct slot *spare;
	size_t given_bytes, ahead_bytes; /* unpacked */
	size_t most_bytes;		 /* of both together */
	uint64_t file_bytes;
	pthread_mutex_t lock; /* of the spare tools */
	ARRAY(struct tools) tools;
};

struct read_ahead *read_ahead_new(const struct tracefile *file)
{
	struct read_ahead *ahead = mem_new(1, sizeof(*ahead));

	ahead->file = file;
	ahead->reader = pthread_self();
	ahead->streams = mem_new(file->streams.count, sizeof(*ahead->streams));
	pthread_mutex_init(&ahead->lock, NULL);
	for (size_t i = 0; i < file->streams.count; i++)
		ahead->streams[i].finder =
			(struct page_finder){ .file = file, .stream = &file->streams.items[i] };
	return ahead;
}

static void free_slots(struct slot *slot)
{
	for (struct slot *next; slot; slot = next) {
		next = slot->next;
		workers_wait(&slot->work);
		buffer_cleanup(&slot->pages);
		free(slot->error);
		free(slot);
	}
}

void read_ahead_free(struct read_ahead *ahead)
{
	if (!ahead)
		return;
	for (size_t i = 0; i < ahead->file->streams.count; i++) {
		free_slots(ahead->streams[i].given);
		free_slots(ahead->streams[i].first);
	}
	free_slots(ahead->spare);
	ARRAY_EACH(tools, ahead->tools) {
		unpacker_cleanup(&tools->unpacker);
		buffer_cleanup(&tools->packed);
		buffer_cleanup(&tools->pages);
	}
	pthread_mutex_destroy(&ahead->lock);
	free(ahead->tools.items);
	free(ahead->streams);
	/* malloc would keep the batches' memory, though the arrays of the analysis cannot use it.
	 */
	if (ahead->most_bytes > AHEAD_BYTES / 2)
		malloc_trim(0);
	free(ahead);
}

static void set_outcome(struct slot *slot, int rc, const struct error *error)
{
	slot->rc = rc;
	if (rc < 0) {
		free(slot->error);
		slot->error = mem_copy(error, sizeof(*error));
	}
}

static void read_batch(void *argument)
{
	struct slot *slot = argument;
	struct read_ahead *ahead = slot->ahead;
	struct tools tools = { 0 };
	struct error error;

	pthread_mutex_lock(&ahead->lock);
	if (ahead->tools.count)
		tools = ahead->tools.items[--ahead->tools.count];
	pthread_mutex_unlock(&ahead->lock);

	/*
	 * The slot's last pages are still in the reader's cache. Where that is on another die,
	 * zstd's small stores would take twice as long, and one large copy does not.
	 */
	bool copies = slot->batch.kind == BATCH_PACKED &&
		      slot->batch.plain_size <= MOST_COPIED_BYTES &&
		      !pthread_equal(pthread_self(), ahead->reader);

	set_outcome(slot,
		    page_batch_read(ahead->file, &slot->batch, &tools.unpacker, &tools.packed,
				    copies ? &tools.pages : &slot->pages, &error),
		    &error);
	if (copies)
		buffer_add(&slot->pages, tools.pages.data, tools.pages.size);
	pthread_mutex_lock(&ahead->lock);
	*ARRAY_PUSH(ahead->tools) = tools;
	pthread_mutex_unlock(&ahead->lock);
}

/* Adds the stream's next batch to those ahead; or its end, or a failure to find it. */
static void add_slot(struct read_ahead *ahead, struct stream_state *stream)
{
	struct slot *slot = ahead->spare ?: mem_new(1, sizeof(*slot));
	struct error error;

	ahead->spare = MOVE(slot->next);
	*(stream->count++ ? &stream->last->next : &stream->first) = slot;
	stream->last = slot;
	slot->ahead = ahead;
	set_outcome(slot, page_finder_next(&stream->finder, &slot->batch, &error), &error);
	if (slot->rc <= 0) {
		slot->batch = (struct page_batch){ 0 };
		buffer_cleanup(&slot->pages);
		return;
	}
	/* A spare buffer that is far too large would be held beyond the limits. */
	if (slot->pages.capacity / 4 > slot->batch.plain_size)
		buffer_cleanup(&slot->pages);
	/* Here, because malloc_trim() cannot give back all of another thread's heap. */
	buffer_truncate(&slot->pages, 0);
	buffer_reserve(&slot->pages, slot->batch.plain_size);
	ahead->ahead_bytes += slot->batch.plain_size;
	ahead->most_bytes = MAX(ahead->most_bytes, ahead->given_bytes + ahead->ahead_bytes);
	workers_add(&slot->work, read_batch, slot);
}

static struct slot *give_next(struct read_ahead *ahead, struct stream_state *stream)
{
	if (stream->given) {
		ahead->given_bytes -= stream->given->batch.plain_size;
		stream->given->next = ahead->spare;
		ahead->spare = stream->given;
	}
	if (!stream->count)
		add_slot(ahead, stream);

	struct slot *slot = stream->given = stream->first;

	stream->first = MOVE(slot->next);
	stream->count--;
	ahead->ahead_bytes -= slot->batch.plain_size;
	ahead->given_bytes += slot->batch.plain_size;
	ahead->file_bytes += slot->batch.extent.size;
	return slot;
}

int read_ahead_next(struct read_ahead *ahead, size_t index, struct slice *pages, struct error *err)
{
	struct stream_state *stream = &ahead->streams[index];
	/* With many streams, each gets its share of the room. */
	size_t most = MIN(AHEAD_BATCHES, 1 + 8 * AHEAD_BATCHES / ahead->file->streams.count);

	if (stream->given && stream->given->rc <= 0 && stream->given->rc != -EBADMSG)
		return 0;

	struct slot *slot = give_next(ahead, stream);
	/* Waking a thread is dear, so it is given several batches at once. */
	bool refills = workers_count() > 1 && 3 * stream->count <= most;

	while (refills && !stream->finder.has_ended && stream->count < most &&
	       ahead->ahead_bytes < AHEAD_BYTES)
		add_slot(ahead, stream);
	workers_wait(&slot->work);
	*pages = buffer_slice(&slot->pages);
	if (ahead->given_bytes > (size_t)MAX_HELD_MB << 20)
		return error_set(err, -EFBIG,
				 "its CPUs' chunks unpack to more than %d MB at once, the limit",
				 MAX_HELD_MB);
	if (slot->rc < 0)
		*err = *slot->error;
	return slot->rc;
}

uint64_t read_ahead_bytes(const struct read_ahead *ahead)
{
	return ahead->file_bytes;
}
