/* Splits each call's time by its thread's states. It reads calls and timeline side by side. */
#include "analyzer/derive/call_split.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"

struct splitter {
	const struct focus *focus;
	struct query *calls; /* ordered by ts; its current row is the next call to open */
	bool has_next;
	struct thread_calls {
		call_split_list open;
		struct change stretch;
	} * threads;
	struct rows *rows;
};

static void write_call(struct splitter *splitter, const struct call_split *call, bool is_whole)
{
	const struct change *wait = &call->longest_wait;

	rows_integer(splitter->rows, call->id);
	rows_integer_if(splitter->rows, is_whole, call->running_ns);
	rows_integer_if(splitter->rows, is_whole, call->runnable_ns);
	rows_integer_if(splitter->rows, is_whole, call->blocked_ns);
	rows_integer_if(splitter->rows, is_whole, call_split_unknown_ns(call));
	rows_text(splitter->rows, call->longest_wait_ns ? wake_source_name(wait->source) : NULL);
	rows_id(splitter->rows, wait->source == WAKE_TASK ? wait->other : 0);
	rows_id(splitter->rows, MAX(wait->detail, 0));
}

/* Adds the thread's stretch up to `ts` to its open calls, and writes the calls that have ended. */
static void advance(struct splitter *splitter, struct thread_calls *thread, int64_t ts)
{
	struct change *stretch = &thread->stretch;
	size_t kept = 0;

	ARRAY_EACH(call, thread->open) {
		call_split_take(call, stretch, ts);
		if (call->end_ts <= ts)
			write_call(splitter, call, true);
		else
			thread->open.items[kept++] = *call;
	}
	thread->open.count = kept;
	stretch->ts = ts;
}

static int open_calls_until(struct splitter *splitter, int64_t ts, struct error *err)
{
	const struct focus *focus = splitter->focus;
	struct query *row = splitter->calls;
	int rc = splitter->has_next;

	for (; rc > 0 && query_integer(row, 1) <= ts; rc = query_next(row, err)) {
		uint64_t utid = query_integer(row, 3);
		struct call_split call = { .id = query_integer(row, 0),
					   .ts = query_integer(row, 1),
					   .end_ts = query_integer(row, 2) };

		if (utid >= focus->utid_limit ||
		    (focus->has_selection && !focus->threads[utid].selected))
			continue;
		if (query_is_null(row, 2)) {
			write_call(splitter, &call, false);
			continue;
		}
		advance(splitter, &splitter->threads[utid], call.ts);
		*ARRAY_PUSH(splitter->threads[utid].open) = call;
	}
	splitter->has_next = rc > 0;
	return MIN(rc, 0);
}

static int split(struct splitter *splitter, struct store *store, struct error *err)
{
	/* A call that begins in the window is split to its end. */
	struct focus onward = *splitter->focus;
	AUTO(walk) struct walk *walk = NULL;
	const struct step *steps;

	onward.end_ts = onward.last_ts;

	int rc = walk_open(store, focus_window(&onward), &walk, err);

	while (rc >= 0 && (rc = walk_next(walk, &steps, err)) > 0) {
		const int count = rc;

		EACH_STEP(step, steps, count) {
			if (rc < 0 || !step->to.utid || step->to.state == STATE_MOVED)
				continue;
			rc = open_calls_until(splitter, step->to.ts, err);
			advance(splitter, &splitter->threads[step->to.utid], step->to.ts);
			splitter->threads[step->to.utid].stretch = step->to;
		}
	}
	if (rc == 0)
		rc = open_calls_until(splitter, INT64_MAX, err);
	for (uint32_t utid = 0; utid < onward.utid_limit; utid++)
		advance(splitter, &splitter->threads[utid], INT64_MAX);
	return rc;
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct splitter *splitter = state;
	int rc = query_open_for(
		store, focus->recording_id,
		"SELECT id, ts, ts + dur, utid FROM _call WHERE recording_id = :recording_id "
		"AND ts BETWEEN :from AND :to ORDER BY id",
		&splitter->calls, err);

	if (rc < 0)
		return rc;
	query_bind_integer(splitter->calls, ":from", focus->start_ts);
	query_bind_integer(splitter->calls, ":to",
			   focus->end_ts - (focus->end_ts < focus->last_ts));
	rc = query_next(splitter->calls, err);
	if (rc <= 0)
		return rc;
	splitter->focus = focus;
	splitter->has_next = true;
	splitter->threads = mem_new(focus->utid_limit, sizeof(*splitter->threads));
	splitter->rows = rows_new(store, "_call_time",
				  "id, running_ns, runnable_ns, blocked_ns, unknown_ns, "
				  "blocked_on, waker_utid, site_id");
	rc = split(splitter, store, err);
	return rc < 0 ? rc : rows_finish(splitter->rows, err);
}

static void cleanup(void *state)
{
	struct splitter *splitter = state;

	for (uint32_t utid = 0; splitter->threads && utid < splitter->focus->utid_limit; utid++)
		free(splitter->threads[utid].open.items);
	free(splitter->threads);
	query_free(splitter->calls);
	rows_free(splitter->rows);
}

const struct derivation calls_derivation = {
	.name = "calls",
	.size = sizeof(struct splitter),
	.finish = finish,
	.cleanup = cleanup,
};
