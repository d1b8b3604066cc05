#include "analyzer/timeline/chunks.h"

#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"
#include "analyzer/store/store.h"
#include "common/base/workers.h"

#define MAX_WAITING_BYTES (4 << 20)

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

int chunk_reader_open(struct chunk_reader *reader, struct store *store, const struct window *window,
		      struct error *err)
{
	reader->store = store;
	reader->window = *window;

	int rc = query_open_for(
		store, window->recording_id,
		"SELECT data FROM _chunk WHERE recording_id = :recording_id AND number = :number",
		&reader->chunk, err);

	if (rc < 0)
		return rc;
	return query_open_for(store, window->recording_id,
			      "SELECT data FROM _patch WHERE recording_id = :recording_id AND "
			      "number = :number ORDER BY rowid",
			      &reader->patches, err);
}

void chunk_reader_cleanup(struct chunk_reader *reader)
{
	if (!reader->store)
		return;

	query_free(reader->chunk);
	query_free(reader->patches);
	for (size_t i = 0; i < CHUNKS_AT_ONCE; i++)
		packed_chunk_cleanup(&reader->held[i]);
	free(reader->changes.items);
}

static int fetch(struct chunk_reader *reader, int64_t number, struct packed_chunk *out,
		 struct error *err)
{
	buffer_truncate(&out->changes, 0);
	buffer_truncate(&out->patches, 0);
	query_bind_integer(reader->chunk, ":number", number);
	query_bind_integer(reader->patches, ":number", number);

	int rc = query_next(reader->chunk, err);

	out->exists = rc > 0;
	if (rc <= 0)
		return rc;

	struct slice bytes = query_bytes(reader->chunk, 0);
	bool is_too_large = bytes.size > TIMELINE_CHUNK * 2 * sizeof(struct change);

	buffer_add(&out->changes, bytes.data, is_too_large ? 0 : bytes.size);
	query_reset(reader->chunk);
	if (is_too_large)
		return chunks_damaged(reader->store, err);
	while ((rc = query_next(reader->patches, err)) > 0) {
		bytes = query_bytes(reader->patches, 0);
		buffer_add(&out->patches, bytes.data, bytes.size);
	}
	return rc;
}

/* Fetches the chunks from `number` on, in the direction of the last two requests. */
static int fetch_several(struct chunk_reader *reader, int64_t number, struct error *err)
{
	STORE_LOCKED(reader->store);
	size_t count = MIN(2 * reader->count + 1, CHUNKS_AT_ONCE);

	reader->direction = number < reader->first ? -1 : 1;
	reader->first = number;
	for (reader->count = 0; reader->count < count; reader->count++) {
		int rc = fetch(reader, number + reader->direction * (int64_t)reader->count,
			       &reader->held[reader->count], err);

		/* A later chunk may never be asked for. */
		if (rc < 0)
			return reader->count ? 0 : rc;
	}
	return 0;
}

int chunk_reader_fetch(struct chunk_reader *reader, int64_t number, const struct packed_chunk **out,
		       struct error *err)
{
	uint64_t place = (number - reader->first) * reader->direction;
	int rc = place < reader->count ? 0 : fetch_several(reader, number, err);

	*out = &reader->held[(number - reader->first) * reader->direction];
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
