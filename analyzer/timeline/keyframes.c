#include "analyzer/timeline/keyframes.h"

#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"
#include "analyzer/timeline/step_decoder.h"

/* Keyframes are this many changes apart, and further if they would be an eighth of the whole. */
#define KEYFRAME_CHANGES (8 * (size_t)TIMELINE_CHUNK)

/* Returns how many stretches it holds. */
static size_t add_keyframe(struct rows *rows, const struct stepper *stepper, int64_t number,
			   int64_t ts)
{
	AUTO(array) change_list live = { 0 };
	AUTO(buffer) struct buffer bytes = { 0 };

	for (size_t i = 0; i < stepper->stretch_count; i++)
		if (stepper->stretches[i].state != STATE_NONE)
			*ARRAY_PUSH(live) = stepper->stretches[i];
	codec_encode(live.items, live.count, chunk_limits(stepper->focus).utid_base, &bytes);
	rows_integer(rows, stepper->focus->recording_id);
	rows_integer(rows, number);
	rows_integer(rows, ts);
	rows_blob(rows, buffer_slice(&bytes));
	return live.count;
}

int keyframes_write(struct store *store, const struct focus *focus, struct error *err)
{
	AUTO(rows)
	struct rows *rows = rows_new(store, "_keyframe", "recording_id, number, ts, data");
	AUTO(stepper) struct stepper *stepper = stepper_new(focus);
	AUTO(chunk_reader) struct chunk_reader reader = { 0 };
	const change_list *changes = &reader.changes;
	size_t since = 0, spacing = KEYFRAME_CHANGES;
	int rc = chunk_reader_open(&reader, store, focus, err);

	if (rc < 0)
		return rc;
	add_keyframe(rows, stepper, 0, 0);
	for (int64_t next = 0; (rc = chunk_reader_read(&reader, next++, err)) > 0;) {
		stepper_skip(stepper, changes->items, changes->count);
		since += changes->count;
		if (since >= spacing) {
			size_t live = add_keyframe(rows, stepper, next,
						   changes->items[changes->count - 1].ts);

			spacing = MAX(KEYFRAME_CHANGES, MAX(8 * live, stepper->stretch_count));
			since = 0;
		}
	}
	return rc < 0 ? rc : rows_finish(rows, err);
}

void keyframe_cleanup(struct keyframe *keyframe)
{
	free(keyframe->live.items);
}

int keyframe_find(struct store *store, const struct focus *focus, struct keyframe *out,
		  struct error *err)
{
	AUTO(query) struct query *query = NULL;
	struct codec_limits limits = chunk_limits(focus);

	if (focus->start_ts <= focus->origin_ts)
		return 0;

	int rc = query_open_for(store, focus->recording_id,
				"SELECT number, data FROM _keyframe WHERE recording_id = "
				":recording_id AND ts < :ts ORDER BY ts DESC, number DESC LIMIT 1",
				&query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":ts", focus->start_ts);
	rc = query_next(query, err);
	if (rc <= 0)
		return rc;
	out->number = MIN(query_integer(query, 0), INT32_MAX);
	if (!codec_decode(query_bytes(query, 1), &limits, &out->live))
		return chunks_damaged(store, err);
	return 0;
}
