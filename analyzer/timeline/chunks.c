#include "analyzer/timeline/chunks.h"

#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"
#include "analyzer/store/store.h"
#include "analyzer/timeline/kept_chunks.h"
#include "common/base/workers.h"

#define MAX_WAITING_BYTES (4 << 20)
#define MAX_CHUNK_BYTES (2 * sizeof(struct change) * TIMELINE_CHUNK)

/* Packed chunks go to another thread in batches of this size, to be inserted. */
#define BATCH_BYTES (256 << 10)

struct batched {
	int64_t number, ts;
	size_t end; /* in the bytes */
};

struct batch {
	struct buffer bytes;
	ARRAY(struct batched) chunks;
};

struct chunk_writer {
	int64_t recording_id;
	struct rows *chunks, *patches;
	struct batch filling, full;
	struct work_group work;
	ARRAY(struct buffer) waiting; /* patches, by chunk */
	size_t waiting_bytes;
};

struct chunk_writer *chunk_writer_new(struct store *store, int64_t recording_id)
{
	struct chunk_writer *writer = mem_new(1, sizeof(*writer));

	writer->recording_id = recording_id;
	writer->chunks = rows_new(store, "_chunk", "recording_id, number, ts, data");
	writer->patches = rows_new(store, "_patch", "recording_id, number, data");
	return writer;
}

void chunk_writer_free(struct chunk_writer *writer)
{
	if (!writer)
		return;
	workers_wait(&writer->work);
	rows_free(writer->chunks);
	rows_free(writer->patches);
	buffer_cleanup(&writer->filling.bytes);
	buffer_cleanup(&writer->full.bytes);
	free(writer->filling.chunks.items);
	free(writer->full.chunks.items);
	ARRAY_EACH(patches, writer->waiting)
		buffer_cleanup(patches);
	free(writer->waiting.items);
	free(writer);
}

static void insert_batch(void *argument)
{
	struct chunk_writer *writer = argument;
	struct batch *batch = &writer->full;
	size_t start = 0;

	ARRAY_EACH(chunk, batch->chunks) {
		rows_integer(writer->chunks, writer->recording_id);
		rows_integer(writer->chunks, chunk->number);
		rows_integer(writer->chunks, chunk->ts);
		rows_blob(writer->chunks,
			  (struct slice){ batch->bytes.data + start, chunk->end - start });
		start = chunk->end;
	}
	batch->chunks.count = 0;
	buffer_truncate(&batch->bytes, 0);
}

static void hand_over(struct chunk_writer *writer)
{
	workers_wait(&writer->work);

	struct batch empty = writer->full;

	writer->full = writer->filling;
	writer->filling = empty;
	workers_add(&writer->work, insert_batch, writer);
}

static void write_chunk(void *context, uint64_t position, const struct change *changes,
			size_t count)
{
	struct chunk_writer *writer = context;
	struct batch *batch = &writer->filling;

	codec_encode(changes, count, 0, &batch->bytes);
	*ARRAY_PUSH(batch->chunks) = (struct batched){ (int64_t)(position / TIMELINE_CHUNK),
						       changes->ts, batch->bytes.size };
	if (batch->bytes.size >= BATCH_BYTES)
		hand_over(writer);
}

static void write_patches(struct chunk_writer *writer)
{
	ARRAY_EACH(patches, writer->waiting) {
		if (!patches->size)
			continue;
		rows_integer(writer->patches, writer->recording_id);
		rows_integer(writer->patches, patches - writer->waiting.items);
		rows_blob(writer->patches, buffer_slice(patches));
		buffer_cleanup(patches);
	}
	writer->waiting_bytes = 0;
}

static void take_patch(void *context, const struct patch *patch)
{
	struct chunk_writer *writer = context;
	size_t number = patch->position / TIMELINE_CHUNK;

	while (writer->waiting.count <= number)
		(void)ARRAY_PUSH(writer->waiting);

	struct buffer *patches = &writer->waiting.items[number];

	writer->waiting_bytes -= patches->capacity;
	codec_encode_patch(patch, patches);
	writer->waiting_bytes += patches->capacity;
	if (writer->waiting_bytes > MAX_WAITING_BYTES)
		write_patches(writer);
}

struct timeline_sink chunk_writer_sink(struct chunk_writer *writer)
{
	return (struct timeline_sink){ write_chunk, take_patch, writer };
}

int chunk_writer_finish(struct chunk_writer *writer, struct error *err)
{
	hand_over(writer);
	write_patches(writer);
	workers_wait(&writer->work);

	int rc = rows_finish(writer->chunks, err);

	return rc < 0 ? rc : rows_finish(writer->patches, err);
}

void packed_chunk_cleanup(struct packed_chunk *chunk)
{
	buffer_cleanup(&chunk->changes);
	buffer_cleanup(&chunk->patches);
}

struct codec_limits chunk_limits(const struct window *window)
{
	return (struct codec_limits){ window->first_utid - 1, window->utid_limit, window->cpu_limit,
				      window->origin_ts, window->last_ts };
}

bool chunk_unpack(const struct packed_chunk *chunk, const struct window *window, change_list *out)
{
	struct codec_limits limits = chunk_limits(window);

	out->count = 0;
	return codec_decode(buffer_slice(&chunk->changes), &limits, out) &&
	       codec_apply_patches(buffer_slice(&chunk->patches), &limits, out);
}

int chunks_damaged(const struct store *store, struct error *err)
{
	error_describe(err, false, "the timeline in %s is damaged", store_path(store));
	return error_remedy(err, -EBADMSG, "Remove it, and load the recording again.");
}

#define IN_RANGE " WHERE recording_id = :recording_id AND number BETWEEN :first AND :last"

int chunk_reader_open(struct chunk_reader *reader, struct store *store, const struct window *window,
		      struct error *err)
{
	reader->store = store;
	reader->window = *window;

	int rc = query_open_for(store, window->recording_id,
				"SELECT number, data FROM _chunk" IN_RANGE, &reader->chunks, err);

	if (rc < 0)
		return rc;
	return query_open_for(store, window->recording_id,
			      "SELECT number, data FROM _patch" IN_RANGE " ORDER BY number, rowid",
			      &reader->patches, err);
}

void chunk_reader_cleanup(struct chunk_reader *reader)
{
	if (!reader->store)
		return;

	query_free(reader->chunks);
	query_free(reader->patches);
	for (size_t i = 0; i < CHUNKS_AT_ONCE; i++)
		packed_chunk_cleanup(&reader->held[i]);
	free(reader->changes.items);
}

/* Adds the rows of the reader's one query or the other to the chunks that it holds. */
static int add_rows(struct chunk_reader *reader, struct query *query, size_t count,
		    struct error *err)
{
	int rc;

	query_bind_integer(query, ":first", reader->first);
	query_bind_integer(query, ":last", reader->first + (int64_t)count - 1);
	while ((rc = query_next(query, err)) > 0) {
		uint64_t place = (uint64_t)query_integer(query, 0) - reader->first;
		struct slice bytes = query_bytes(query, 1);
		bool is_chunk = query == reader->chunks;

		if (place >= count ||
		    (is_chunk && (reader->held[place].exists || bytes.size > MAX_CHUNK_BYTES))) {
			query_reset(query);
			return chunks_damaged(reader->store, err);
		}
		reader->held[place].exists |= is_chunk;
		if (reader->held[place].exists)
			buffer_add(is_chunk ? &reader->held[place].changes
					    : &reader->held[place].patches,
				   bytes.data, bytes.size);
	}
	return rc;
}

static int fetch(struct chunk_reader *reader, int64_t first, size_t count, struct error *err)
{
	for (struct packed_chunk *chunk = reader->held; chunk < reader->held + count; chunk++) {
		chunk->exists = false;
		buffer_truncate(&chunk->changes, 0);
		buffer_truncate(&chunk->patches, 0);
	}
	reader->first = first;

	int rc = add_rows(reader, reader->chunks, count, err)
			 ?: add_rows(reader, reader->patches, count, err);

	reader->count = rc < 0 ? 0 : count;
	for (size_t i = 0; i < reader->count; i++)
		kept_chunks_offer(reader->window.kept, first + (int64_t)i, &reader->held[i]);
	return rc;
}

/* It goes on in the direction of the last two requests. */
static int fetch_several(struct chunk_reader *reader, int64_t number, struct error *err)
{
	STORE_LOCKED(reader->store);
	size_t count = MIN(2 * reader->count + 1, CHUNKS_AT_ONCE);
	int64_t first = number < reader->first ? number + 1 - (int64_t)count : number;

	/* Another walk may have fetched it while this one waited for the lock. */
	if (kept_chunks_find(reader->window.kept, number) || fetch(reader, first, count, err) == 0)
		return 0;
	/* A damaged chunk beside it may never be asked for. */
	return fetch(reader, number, 1, err);
}

int chunk_reader_fetch(struct chunk_reader *reader, int64_t number, const struct packed_chunk **out,
		       struct error *err)
{
	bool is_at_hand = (uint64_t)(number - reader->first) < reader->count ||
			  kept_chunks_find(reader->window.kept, number);
	int rc = is_at_hand ? 0 : fetch_several(reader, number, err);

	*out = kept_chunks_find(reader->window.kept, number)
		       ?: &reader->held[number - reader->first];
	return rc;
}

int chunk_reader_read(struct chunk_reader *reader, int64_t number, struct error *err)
{
	const struct packed_chunk *chunk;
	int rc = chunk_reader_fetch(reader, number, &chunk, err);

	if (rc < 0)
		return rc;
	if (!chunk_unpack(chunk, &reader->window, &reader->changes))
		return chunks_damaged(reader->store, err);
	return chunk->exists;
}
