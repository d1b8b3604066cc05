#include "analyzer/live/feed.h"

#include <pthread.h>
#include <sys/eventfd.h>

#include "analyzer/ingest/dat/merge.h"
#include "common/tracefile/chunk.h"
#include "common/tracefile/layout.h"

/* Bounds the backlog when the view stalls, such as on a pipe that nobody reads. */
#define MAX_WAITING_BYTES (64 << 20)
#define INSTANCES 2

typedef ARRAY(struct piece *) piece_queue;

struct feed_input {
	struct merge_input input;
	piece_queue chunks;
	size_t taken;
	struct buffer pages;
};

struct feed {
	pthread_mutex_t lock;
	piece_queue arrived;
	size_t arrived_bytes;
	int wakeup_fd;

	struct merge merge;
	struct unpacker unpacker;
	struct feed_input *inputs;
	size_t cpu_count;
	int64_t until_ts;
};

struct feed *feed_new(void)
{
	struct feed *feed = mem_new(1, sizeof(*feed));

	pthread_mutex_init(&feed->lock, NULL);
	feed->wakeup_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	return feed;
}

static void free_pieces(piece_queue *queue)
{
	ARRAY_EACH(piece, *queue)
		free(*piece);
	free(queue->items);
}

void feed_free(struct feed *feed)
{
	if (!feed)
		return;
	for (size_t i = 0; i < INSTANCES * feed->cpu_count; i++) {
		free_pieces(&feed->inputs[i].chunks);
		buffer_cleanup(&feed->inputs[i].pages);
	}
	free(feed->inputs);
	free_pieces(&feed->arrived);
	merge_cleanup(&feed->merge);
	unpacker_cleanup(&feed->unpacker);
	fd_cleanup(&feed->wakeup_fd);
	pthread_mutex_destroy(&feed->lock);
	free(feed);
}

void feed_put(void *context, const struct piece *piece)
{
	struct feed *feed = context;
	struct piece kept = *piece;

	if (piece->kind == PIECE_KALLSYMS || piece->kind == PIECE_CMDLINES)
		return;
	pthread_mutex_lock(&feed->lock);
	if (feed->arrived_bytes > MAX_WAITING_BYTES && piece->kind != PIECE_FORMAT)
		kept.bytes.size = 0;
	feed->arrived_bytes += kept.bytes.size;
	*ARRAY_PUSH(feed->arrived) = piece_copy(&kept);
	pthread_mutex_unlock(&feed->lock);
	if (piece->kind == PIECE_CHECKPOINT)
		eventfd_write(feed->wakeup_fd, 1);
}

int feed_descriptor(const struct feed *feed)
{
	return feed->wakeup_fd;
}

static int fetch(struct merge_input *input, struct slice *pages, struct error *err UNUSED)
{
	struct feed_input *own = (struct feed_input *)input;
	struct feed *feed = input->context;

	if (own->taken == own->chunks.count)
		return 0;

	AUTO(mem) struct piece *chunk = MOVE(own->chunks.items[own->taken]);
	struct cursor in = cursor_of(chunk->bytes, HOST_IS_BIG_ENDIAN);
	uint32_t packed_size = cursor_u32(&in), plain_size = cursor_u32(&in);

	own->taken++;
	buffer_truncate(&own->pages, 0);
	if (in.overrun || !unpacker_run(&feed->unpacker, CODEC_ZSTD, cursor_bytes(&in, packed_size),
					plain_size, &own->pages))
		return -EBADMSG;
	*pages = buffer_slice(&own->pages);
	return 1;
}

void feed_set_layout(struct feed *feed, const struct tracefile_header *header)
{
	AUTO(mem) char *header_page = mem_copy(header->header_page.data, header->header_page.size);

	feed->merge.decoder.big_endian = HOST_IS_BIG_ENDIAN;
	feed->merge.decoder.word_size = formats_word_size(header_page, sizeof(long));
	feed->merge.decoder.trusts_states = true;
	feed->cpu_count = header->cpu_count;
	feed->inputs = mem_new(INSTANCES * feed->cpu_count, sizeof(*feed->inputs));
	for (size_t i = 0; i < INSTANCES * feed->cpu_count; i++)
		feed->inputs[i].input =
			(struct merge_input){ .cpu = i / INSTANCES,
					      .instance = i % INSTANCES,
					      .holds_calls = i % INSTANCES == TRACEFILE_CALLS,
					      .fetch = fetch,
					      .context = feed,
					      .cursor.page_size = header->page_size };
}

static void dispatch_piece(struct feed *feed, struct piece **piece)
{
	const struct piece *one = *piece;

	if (one->kind == PIECE_PAGES)
		*ARRAY_PUSH(feed->inputs[one->cpu * INSTANCES + one->instance].chunks) =
			MOVE(*piece);
	else if (one->kind == PIECE_FORMAT)
		formats_add(&feed->merge.decoder.formats,
			    one->bytes.data + strlen(one->bytes.data) + 1);
	else if (one->kind == PIECE_NOTES)
		note_queue_add(&feed->merge.notes, one->bytes);
	else
		feed->until_ts = one->ts;
}

int feed_refill(struct feed *feed, int64_t *until_ts, struct error *err)
{
	int rc = 0;

	eventfd_read(feed->wakeup_fd, &(eventfd_t){ 0 });
	pthread_mutex_lock(&feed->lock);

	piece_queue arrived = feed->arrived;

	feed->arrived = (piece_queue){ 0 };
	feed->arrived_bytes = 0;
	pthread_mutex_unlock(&feed->lock);
	ARRAY_EACH(piece, arrived)
		dispatch_piece(feed, piece);
	free_pieces(&arrived);
	for (size_t i = 0; i < INSTANCES * feed->cpu_count && rc == 0; i++) {
		struct feed_input *own = &feed->inputs[i];

		own->chunks.count -= own->taken;
		if (own->chunks.count)
			memmove(own->chunks.items, own->chunks.items + own->taken,
				own->chunks.count * sizeof(struct piece *));
		own->taken = 0;
		rc = merge_add_input(&feed->merge, &own->input, err);
	}
	*until_ts = feed->until_ts;
	return rc;
}

int feed_next(struct feed *feed, int64_t until_ts, const struct event **out, struct error *err)
{
	return merge_next(&feed->merge, until_ts, out, err);
}
