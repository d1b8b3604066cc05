#include "analyzer/store/walk.h"

#include "analyzer/store/chunks.h"
#include "analyzer/store/internal.h"
#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"

/* Keyframes are this many changes apart, and further if they would be an eighth of the whole. */
#define KEYFRAME_CHANGES (8 * (size_t)TIMELINE_CHUNK)

struct walk {
	const struct focus *focus;
	struct chunk_reader reader;
	int64_t next_chunk;
	size_t at; /* in the reader's changes; or, at an edge, in `stretches` */
	size_t resume_at;
	enum {
		SEEKING,
		OPENING,
		WALKING,
		CLOSING,
		DONE
	} phase;
	int64_t now;
	int64_t last_ts; /* changes after it are beyond the window */

	struct change *stretches; /* each CPU's, and then each thread's */
	size_t stretch_count;
	struct step steps[WALK_MAX_STEPS];
};

static inline struct change *stretch_of(const struct walk *walk, const struct change *change)
{
	const struct focus *focus = walk->focus;

	return &walk->stretches[change->utid ? focus->cpu_limit + change->utid - focus->first_utid
					     : (size_t)change->cpu];
}

static void apply(struct walk *walk, const struct change *change)
{
	if (change->state == STATE_MOVED)
		stretch_of(walk, change)->cpu = change->cpu;
	else
		*stretch_of(walk, change) = *change;
}

static int walk_new(struct store *store, const struct focus *focus, struct walk **out,
		    struct error *err)
{
	struct walk *walk = *out = mem_new(1, sizeof(*walk));

	walk->focus = focus;
	walk->last_ts = focus->end_ts - (focus->end_ts < focus->last_ts);
	walk->stretch_count = (size_t)focus->cpu_limit + focus->utid_limit - focus->first_utid;
	walk->stretches = mem_new(walk->stretch_count, sizeof(*walk->stretches));
	return chunk_reader_open(&walk->reader, store, focus, err);
}

void walk_free(struct walk *walk)
{
	if (!walk)
		return;
	chunk_reader_cleanup(&walk->reader);
	free(walk->stretches);
	free(walk);
}

/* Returns how many stretches it holds. */
static size_t add_keyframe(struct walk *walk, struct rows *rows)
{
	AUTO(array) change_list live = { 0 };
	AUTO(buffer) struct buffer bytes = { 0 };

	for (size_t i = 0; i < walk->stretch_count; i++)
		if (walk->stretches[i].state != STATE_NONE)
			*ARRAY_PUSH(live) = walk->stretches[i];
	codec_encode(live.items, live.count, walk->reader.limits.utid_base, &bytes);
	rows_integer(rows, walk->focus->recording_id);
	rows_integer(rows, walk->next_chunk);
	rows_integer(rows, walk->now);
	rows_blob(rows, buffer_slice(&bytes));
	return live.count;
}

int walk_write_keyframes(struct store *store, const struct focus *focus, struct error *err)
{
	AUTO(rows)
	struct rows *rows = rows_new(store, "_keyframe", "recording_id, number, ts, data");
	AUTO(walk) struct walk *walk = NULL;
	size_t since = 0, spacing = KEYFRAME_CHANGES;
	int rc = walk_new(store, focus, &walk, err);

	if (rc < 0)
		return rc;
	add_keyframe(walk, rows);
	while ((rc = chunk_reader_read(&walk->reader, walk->next_chunk++, err)) > 0) {
		ARRAY_EACH(change, walk->reader.changes) {
			apply(walk, change);
			walk->now = change->ts;
		}
		since += walk->reader.changes.count;
		if (since >= spacing) {
			size_t live = add_keyframe(walk, rows);

			spacing = MAX(KEYFRAME_CHANGES, MAX(8 * live, walk->stretch_count));
			since = 0;
		}
	}
	return rc < 0 ? rc : rows_finish(rows, err);
}

static int restore_keyframe(struct walk *walk, struct store *store, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	AUTO(array) change_list live = { 0 };
	int rc = query_open_for(store, walk->focus->recording_id,
				"SELECT number, data FROM _keyframe WHERE recording_id = "
				":recording_id AND ts < :ts ORDER BY ts DESC, number DESC LIMIT 1",
				&query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":ts", walk->focus->start_ts);
	rc = query_next(query, err);
	if (rc <= 0)
		return rc;
	walk->next_chunk = MIN(query_integer(query, 0), INT32_MAX);
	if (!codec_decode(query_bytes(query, 1), &walk->reader.limits, &live))
		return chunk_reader_damaged(&walk->reader, err);
	ARRAY_EACH(change, live)
		apply(walk, change);
	return 0;
}

int walk_open(struct store *store, const struct focus *focus, struct walk **out, struct error *err)
{
	AUTO(walk) struct walk *walk = NULL;
	int rc = walk_new(store, focus, &walk, err);

	if (rc == 0 && focus->start_ts > focus->origin_ts)
		rc = restore_keyframe(walk, store, err);
	if (rc == 0)
		*out = MOVE(walk);
	return rc;
}

/* Passes over the changes before the window. */
static void seek(struct walk *walk)
{
	const change_list *changes = &walk->reader.changes;

	for (; walk->at < changes->count; walk->at++) {
		if (changes->items[walk->at].ts >= walk->focus->start_ts) {
			walk->resume_at = walk->at;
			walk->at = 0;
			walk->phase = OPENING;
			return;
		}
		apply(walk, &changes->items[walk->at]);
	}
}

static int cross_edge(struct walk *walk)
{
	bool is_opening = walk->phase == OPENING;
	int count = 0;

	for (; walk->at < walk->stretch_count && count < WALK_MAX_STEPS; walk->at++) {
		struct change *stretch = &walk->stretches[walk->at];
		struct change none = { .ts = is_opening ? walk->focus->start_ts
							: walk->focus->end_ts,
				       .utid = stretch->utid,
				       .cpu = stretch->cpu,
				       .flags = CHANGE_CUT };

		if (stretch->state == STATE_NONE)
			continue;
		if (is_opening) {
			stretch->ts = none.ts;
			stretch->flags = CHANGE_CUT;
			stretch->left = 0;
		}
		walk->steps[count++] = is_opening ? (struct step){ none, *stretch }
						  : (struct step){ *stretch, none };
	}
	if (walk->at == walk->stretch_count) {
		walk->phase++;
		walk->at = walk->resume_at;
		walk->now = walk->focus->start_ts;
	}
	return count;
}

static int take_steps(struct walk *walk, struct error *err)
{
	const struct change *changes = walk->reader.changes.items;
	const struct change *change = changes + walk->at;
	const struct change *end =
		changes + MIN(walk->reader.changes.count, walk->at + WALK_MAX_STEPS);
	struct step *step = walk->steps;
	int64_t now = walk->now;

	for (; change < end && change->ts <= walk->last_ts; change++) {
		struct change *stretch = stretch_of(walk, change);

		if (unlikely(change->ts < now))
			return chunk_reader_damaged(&walk->reader, err);
		now = change->ts;
		*step = (struct step){ *stretch, *change };
		if (unlikely(stretch->state == STATE_NONE)) {
			if (change->state == STATE_NONE || change->state == STATE_MOVED)
				continue;
			step->from = (struct change){ now, change->utid, .cpu = change->cpu };
		}
		if (unlikely(change->state == STATE_MOVED)) {
			step->from = *change;
			step->from.cpu = stretch->cpu;
			if (stretch->state != STATE_RUNNING)
				stretch->cpu = change->cpu;
		} else {
			*stretch = *change;
		}
		step++;
	}
	walk->now = now;
	walk->at = change - changes;
	if (change < end) {
		walk->phase = CLOSING;
		walk->at = 0;
	}
	return (int)(step - walk->steps);
}

int walk_next(struct walk *walk, const struct step **steps, struct error *err)
{
	int rc = 0;

	*steps = walk->steps;
	while (rc == 0 && walk->phase != DONE) {
		if (walk->phase == OPENING || walk->phase == CLOSING) {
			rc = cross_edge(walk);
		} else if (walk->at >= walk->reader.changes.count) {
			rc = chunk_reader_read(&walk->reader, walk->next_chunk++, err);
			walk->at = walk->resume_at = 0;
			walk->phase += rc == 0;
			rc = MIN(rc, 0);
		} else if (walk->phase == SEEKING) {
			seek(walk);
		} else {
			rc = take_steps(walk, err);
		}
	}
	return rc;
}
