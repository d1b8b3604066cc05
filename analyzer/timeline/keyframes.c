#include "analyzer/timeline/keyframes.h"

#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"
#include "analyzer/timeline/step_decoder.h"

/* Keyframes are this many changes apart, and further if they would be an eighth of the whole. */
#define KEYFRAME_CHANGES (8 * (size_t)TIMELINE_CHUNK)

/* Returns how many stretches it holds. */
static size_t add_keyframe(struct rows *rows, const struct step_decoder *decoder, int64_t number,
			   int64_t ts)
{
	AUTO(array) change_list live = { 0 };
	AUTO(buffer) struct buffer bytes = { 0 };

	for (size_t i = 0; i < decoder->stretch_count; i++)
		if (decoder->stretches[i].state != STATE_NONE)
			*ARRAY_PUSH(live) = decoder->stretches[i];
	codec_encode(live.items, live.count, chunk_limits(&decoder->window).utid_base, &bytes);
	rows_integer(rows, decoder->window.recording_id);
	rows_integer(rows, number);
	rows_integer(rows, ts);
	rows_blob(rows, buffer_slice(&bytes));
	return live.count;
}

static int write_all(struct store *store, const struct window *window, struct error *err)
{
	AUTO(rows)
	struct rows *rows = rows_new(store, "_keyframe", "recording_id, number, ts, data");
	AUTO(step_decoder) struct step_decoder *decoder = step_decoder_new(window);
	AUTO(chunk_reader) struct chunk_reader reader = { 0 };
	const change_list *changes = &reader.changes;
	size_t since = 0, spacing = KEYFRAME_CHANGES;
	int rc = chunk_reader_open(&reader, store, window, err);

	if (rc < 0)
		return rc;
	add_keyframe(rows, decoder, 0, 0);
	for (int64_t next = 0; (rc = chunk_reader_read(&reader, next++, err)) > 0;) {
		step_decoder_skip(decoder, changes->items, changes->count);
		since += changes->count;
		if (since >= spacing) {
			size_t live = add_keyframe(rows, decoder, next,
						   changes->items[changes->count - 1].ts);

			spacing = MAX(KEYFRAME_CHANGES, MAX(8 * live, decoder->stretch_count));
			since = 0;
		}
	}
	return rc < 0 ? rc : rows_finish(rows, err);
}

/* Yields 1, 0 or an error. */
static int are_wanted(struct store *store, const struct window *window, struct error *err)
{
	AUTO(mem)
	char *sql = mem_printf("SELECT 1 FROM _keyframe WHERE recording_id = %lld",
			       (long long)window->recording_id);
	int64_t has_some;

	if (!store_is_persistent(store))
		return 0;
	return query_number(store, sql, &has_some, err) ?: !has_some;
}

int keyframes_write(struct store *store, const struct window *window, struct error *err)
{
	int rc = are_wanted(store, window, err);

	return rc > 0 ? write_all(store, window, err) : rc;
}

void keyframes_ensure(struct store *store, const struct window *window)
{
	struct error ignored;

	/* Another process may do the work while we wait for the lock, so that is asked again. */
	if (are_wanted(store, window, &ignored) > 0 && store_begin_writing(store) &&
	    (keyframes_write(store, window, &ignored) < 0 ||
	     store_run(store, "COMMIT", &ignored) < 0))
		store_rollback(store);
}

void keyframe_cleanup(struct keyframe *keyframe)
{
	free(keyframe->live.items);
}

#define SELECT_KEYFRAME \
	"SELECT number, data, ts FROM _keyframe WHERE recording_id = :recording_id AND "

static int read_keyframe(struct store *store, const struct window *window, struct query *query,
			 struct keyframe *out, struct error *err)
{
	struct codec_limits limits = chunk_limits(window);
	int rc = query_next(query, err);

	if (rc <= 0)
		return rc;
	out->number = MIN(query_integer(query, 0), INT32_MAX);
	out->ts = query_integer(query, 2);
	if (!codec_decode(query_bytes(query, 1), &limits, &out->live))
		return chunks_damaged(store, err);
	return 0;
}

int keyframe_find(struct store *store, const struct window *window, int64_t ts,
		  struct keyframe *out, struct error *err)
{
	AUTO(query) struct query *query = NULL;

	if (ts <= window->origin_ts)
		return 0;

	int rc = query_open_for(store, window->recording_id,
				SELECT_KEYFRAME "ts < :ts ORDER BY ts DESC, number DESC LIMIT 1",
				&query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":ts", ts);
	return read_keyframe(store, window, query, out, err);
}

int keyframe_find_next(struct store *store, const struct window *window, int64_t ts, int64_t number,
		       struct keyframe *out, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, window->recording_id,
				SELECT_KEYFRAME
				"ts >= :ts AND number > :number ORDER BY ts, number LIMIT 1",
				&query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":ts", ts);
	query_bind_integer(query, ":number", number);
	return read_keyframe(store, window, query, out, err);
}
