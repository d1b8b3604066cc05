#include "analyzer/analysis/packed_path.h"

#include "analyzer/store/rows.h"
#include "analyzer/timeline/chunks.h"

/* A chunk has up to this many steps, and then a change that marks their end. */
#define CHUNK_STEPS 8192

struct correction {
	int64_t step; /* from 0 */
	enum state state;
};

struct path_packer {
	struct store *store;
	struct window window;
	struct rows *rows;
	int64_t steps;
	ARRAY(struct correction) corrections; /* of the chunks that have been written */
	struct buffer bytes;
	struct change changes[CHUNK_STEPS + 1]; /* filled from the back */
};

/* A step has no CPU, which is written as 0 even if the recording has none. */
static struct codec_limits path_limits(const struct window *window)
{
	struct codec_limits limits = chunk_limits(window);

	limits.cpu_limit = 1;
	return limits;
}

struct path_packer *path_packer_new(struct store *store, const struct focus *focus)
{
	struct path_packer *packer = mem_new(1, sizeof(*packer));

	packer->store = store;
	packer->window = focus_window(focus);
	packer->rows = rows_new(store, "_path_chunk", "recording_id, number, ts, end_ts, data");
	return packer;
}

void path_packer_free(struct path_packer *packer)
{
	if (!packer)
		return;
	rows_free(packer->rows);
	buffer_cleanup(&packer->bytes);
	free(packer->corrections.items);
	free(packer);
}

static void write_chunk(struct path_packer *packer, int64_t number, const struct change *changes,
			size_t count)
{
	buffer_truncate(&packer->bytes, 0);
	codec_encode(changes, count, chunk_limits(&packer->window).utid_base, &packer->bytes);
	rows_integer(packer->rows, packer->window.recording_id);
	rows_integer(packer->rows, number);
	rows_integer(packer->rows, changes->ts);
	rows_integer(packer->rows, changes[count - 1].ts);
	rows_blob(packer->rows, buffer_slice(&packer->bytes));
}

void path_packer_add(struct path_packer *packer, const struct change *stretch, int64_t ts,
		     int64_t dur)
{
	size_t filled = packer->steps++ % CHUNK_STEPS;

	if (!filled)
		packer->changes[CHUNK_STEPS].ts = ts + dur;

	/* Its other fields are always zero. */
	struct change *step = &packer->changes[CHUNK_STEPS - 1 - filled];

	step->ts = ts;
	step->utid = stretch->utid;
	step->state = stretch->utid ? stretch->state : STATE_NONE;
	step->source = state_is_blocked(stretch->state) ? stretch->source : 0;
	if (filled + 1 == CHUNK_STEPS)
		write_chunk(packer, packer->steps / CHUNK_STEPS - 1, packer->changes,
			    CHUNK_STEPS + 1);
}

void path_packer_correct(struct path_packer *packer, int64_t step, enum state exact)
{
	if (--step / CHUNK_STEPS == packer->steps / CHUNK_STEPS)
		packer->changes[CHUNK_STEPS - 1 - step % CHUNK_STEPS].state = exact;
	else
		*ARRAY_PUSH(packer->corrections) = (struct correction){ step, exact };
}

/* Takes a chunk out of the table. */
static int take_chunk(struct path_packer *packer, int64_t number, change_list *out,
		      struct error *err)
{
	static const char *const statements[] = { "SELECT data", "DELETE" };
	struct codec_limits limits = path_limits(&packer->window);
	int rc = 0;

	out->count = 0;
	for (size_t i = 0; i < LENGTH_OF(statements) && rc >= 0; i++) {
		AUTO(query) struct query *query = NULL;
		AUTO(mem)
		char *sql = mem_printf(
			"%s FROM _path_chunk WHERE recording_id = :recording_id AND number = %lld",
			statements[i], (long long)number);

		rc = query_open_for(packer->store, packer->window.recording_id, sql, &query, err);
		if (rc == 0)
			rc = query_next(query, err);
		if (rc > 0 && !codec_decode(query_bytes(query, 0), &limits, out))
			out->count = 0;
	}
	return rc < 0 ? rc : out->count == CHUNK_STEPS + 1 ? 0 : chunks_damaged(packer->store, err);
}

static int by_step(const void *left, const void *right)
{
	return COMPARE(((const struct correction *)left)->step,
		       ((const struct correction *)right)->step);
}

int path_packer_finish(struct path_packer *packer, struct error *err)
{
	AUTO(array) change_list chunk = { 0 };
	size_t left = packer->steps % CHUNK_STEPS;

	if (left)
		write_chunk(packer, packer->steps / CHUNK_STEPS,
			    packer->changes + CHUNK_STEPS - left, left + 1);

	int rc = rows_finish(packer->rows, err);

	ARRAY_SORT(packer->corrections, by_step);
	for (size_t at = 0; at < packer->corrections.count && rc == 0;) {
		const struct correction *all = packer->corrections.items;
		int64_t number = all[at].step / CHUNK_STEPS;

		rc = take_chunk(packer, number, &chunk, err);
		if (rc != 0)
			return rc;
		for (; at < packer->corrections.count && all[at].step / CHUNK_STEPS == number; at++)
			chunk.items[CHUNK_STEPS - 1 - all[at].step % CHUNK_STEPS].state =
				all[at].state;
		write_chunk(packer, number, chunk.items, chunk.count);
	}
	return rc < 0 ? rc : rows_finish(packer->rows, err);
}

int path_reader_open(struct path_reader *reader, struct store *store, const struct focus *focus,
		     int64_t from_ts, int64_t to_ts, struct error *err)
{
	struct window window = focus_window(focus);
	int rc = query_open_for(
		store, focus->recording_id,
		"SELECT data FROM _path_chunk WHERE recording_id = :recording_id AND "
		"end_ts > :from_ts AND ts <= :to_ts ORDER BY number DESC",
		&reader->chunks, err);

	if (rc < 0)
		return rc;
	reader->store = store;
	reader->limits = path_limits(&window);
	query_bind_integer(reader->chunks, ":from_ts", from_ts);
	query_bind_integer(reader->chunks, ":to_ts", to_ts);
	return 0;
}

void path_reader_cleanup(struct path_reader *reader)
{
	query_free(reader->chunks);
	free(reader->changes.items);
	*reader = (struct path_reader){ 0 };
}

int path_reader_next(struct path_reader *reader, struct error *err)
{
	while (unlikely(reader->at + 1 >= reader->changes.count)) {
		int rc = query_next(reader->chunks, err);

		if (rc <= 0)
			return rc;
		reader->at = reader->changes.count = 0;
		if (!codec_decode(query_bytes(reader->chunks, 0), &reader->limits,
				  &reader->changes))
			return chunks_damaged(reader->store, err);
	}
	reader->step = reader->changes.items[reader->at++];
	reader->dur = reader->changes.items[reader->at].ts - reader->step.ts;
	return 1;
}
