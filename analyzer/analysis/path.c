/*
 * The critical path: from the end, go back along a thread's stretches. Where another thread woke it
 * or made it, go on along that thread.
 *
 *	make  run  S.................................  R run      the path, back from the end:
 *	cc1        R run   D(disk)  R run ... exit, wakes make      make, cc1, the disk, cc1, make
 *
 * A waker beyond the scope may have been busy with other things for hours, so it is followed only
 * back to where the wait for it began.
 */
#include "analyzer/analysis/path_writer.h"
#include "analyzer/analysis/tables.h"
#include "analyzer/store/query.h"
#include "analyzer/timeline/rewind.h"
#include "common/base/embedded.h"

struct ending {
	struct change stretch; /* the last that began before the end of wall time */
	int64_t last_active_ts;
	int64_t open_step; /* see return_to_waiter() */
	uint8_t open_state;
};

struct path {
	const struct focus *focus;
	struct ending *endings; /* by utid */
	struct path_writer *writer;
	int64_t ts;		/* all from here on has been written */
	uint32_t utid;		/* the thread being followed */
	uint32_t waiter;	/* the one to come back to, while an outsider is followed */
	struct change expected; /* what that thread was doing just before `ts` */
	size_t open_steps;
};

static int begin(void *state, struct store *store UNUSED, const struct focus *focus,
		 struct error *err UNUSED)
{
	struct path *path = state;

	path->focus = focus;
	path->endings = mem_new(focus->utid_limit, sizeof(*path->endings));
	return 0;
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct path *path = state;
	int64_t end_ts = path->focus->wall_end_ts;

	EACH_STEP(step, steps, count) {
		struct ending *ending = &path->endings[step->to.utid];

		if (step->from.ts >= end_ts || step->from.state == STATE_NONE ||
		    step->to.state == STATE_MOVED)
			continue;
		ending->stretch = step->to.ts < end_ts ? step->to : step->from;
		if (state_is_active(step->from.state))
			ending->last_active_ts = MIN(step->to.ts, end_ts);
	}
}

/* Of the threads of the process that the path is about, the last to do anything; the living first.
 */
static int find_last_thread(struct path *path, struct store *store, struct error *err)
{
	const struct focus *focus = path->focus;
	AUTO(query) struct query *query = NULL;
	bool has_alive = false;
	int rc = query_open_for(store, focus->recording_id,
				embedded_text("schema/queries/path_ends.sql"), &query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":upid", focus->has_selection ? 0 : focus->command_upid);
	query_bind_integer(query, ":roots", focus->has_selection);
	for (int64_t latest_ts = -1; (rc = query_next(query, err)) > 0;) {
		uint64_t utid = query_integer(query, 0);
		const struct ending *ending = &path->endings[utid < focus->utid_limit ? utid : 0];
		bool is_alive = ending->stretch.state != STATE_NONE;

		if (!ending->stretch.utid || is_alive < has_alive ||
		    (is_alive == has_alive && ending->last_active_ts <= latest_ts))
			continue;
		has_alive = is_alive;
		latest_ts = ending->last_active_ts;
		path->utid = utid;
		path->ts = focus->has_selection && ending->stretch.state == STATE_NONE
				   ? ending->stretch.ts
				   : focus->wall_end_ts;
	}
	return rc;
}

static void turn_to(struct path *path, uint32_t utid, bool is_birth)
{
	if (path->focus->threads[utid].selected)
		path->waiter = 0;
	else if (!path->waiter && !is_birth)
		path->waiter = path->utid;
	path->utid = utid;
	path->expected = (struct change){ .utid = utid, .state = STATE_RUNNING };
	if (path->waiter == utid)
		path->waiter = 0;
}

/* At a window's end the thread may be in the middle of a wait, whose waker is already known. */
static void follow_open_waits(struct path *path)
{
	for (uint32_t hops = 0; hops < path->focus->utid_limit; hops++) {
		const struct change *stretch = &path->endings[path->utid].stretch;

		if (!state_is_blocked(stretch->state) || !stretch->other ||
		    path->endings[stretch->other].stretch.state == STATE_NONE)
			return;
		turn_to(path, stretch->other, false);
	}
}

static void go_back_to(struct path *path, int64_t ts, const struct change *stretch)
{
	ts = MAX(ts, path->focus->wall_start_ts);
	if (ts >= path->ts)
		return;
	path_writer_add(path->writer, stretch, ts, path->ts - ts);
	path->ts = ts;
}

/*
 * The wait began within one of the outsider's stretches, whose own change is still ahead in the
 * scan. What followed tells its kind; its exact state is filled in when that change is met.
 */
static void return_to_waiter(struct path *path, int64_t ts)
{
	struct ending *outsider = &path->endings[path->utid];

	if (MAX(ts, path->focus->wall_start_ts) < path->ts) {
		go_back_to(path, ts, &path->expected);
		if (path->expected.state != STATE_RUNNING && !outsider->open_step) {
			outsider->open_step = path_writer_count(path->writer);
			outsider->open_state = path->expected.state;
			path->open_steps++;
		}
	}
	path->utid = path->waiter;
	path->waiter = 0;
}

static void settle_open_step(struct path *path, const struct change *change)
{
	struct ending *ending = &path->endings[change->utid];

	if (change->state != ending->open_state && change->state != STATE_NONE)
		path_writer_correct(path->writer, ending->open_step, change->state);
	ending->open_step = 0;
	path->open_steps--;
}

static enum state state_before(const struct change *change)
{
	if (change->left)
		return STATE_RUNNING;
	if (change->flags & CHANGE_WOKEN)
		return change->source == WAKE_DISK ? STATE_BLOCKED : STATE_SLEEPING;
	return change->state == STATE_RUNNING && !(change->flags & CHANGE_CUT) ? STATE_RUNNABLE
									       : STATE_UNKNOWN;
}

static void take_change(struct path *path, const struct change *change)
{
	if (unlikely(path->open_steps) && path->endings[change->utid].open_step)
		settle_open_step(path, change);
	if (change->utid == path->waiter)
		return_to_waiter(path, change->ts);
	else if (change->utid == path->utid)
		go_back_to(path, change->ts,
			   change->state == STATE_NONE ? &(struct change){ 0 } : change);
	else
		return;
	path->expected = (struct change){ .utid = path->utid,
					  .state = state_before(change),
					  .source = change->source };
	/* A wake-up that came before the thread had left its CPU held nothing up. */
	if ((change->flags & CHANGE_WOKEN) && change->other && change->other != change->utid &&
	    !change->left)
		turn_to(path, change->other, change->flags & CHANGE_BIRTH);
}

static int scan(struct path *path, struct store *store, struct error *err)
{
	AUTO(rewind) struct rewind *rewind = NULL;
	const int64_t end_ts = path->ts;
	const struct change *changes;
	int rc = rewind_open(store, focus_window(path->focus), end_ts, &rewind, err);

	while (rc >= 0 && (path->ts > path->focus->wall_start_ts || path->open_steps) &&
	       (rc = rewind_next(rewind, &changes, err)) > 0)
		for (const struct change *change = changes + rc; change-- > changes;)
			if (change->utid && change->state != STATE_MOVED && change->ts < end_ts)
				take_change(path, change);
	return MIN(rc, 0);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct path *path = state;

	path->ts = focus->wall_end_ts;

	int rc = find_last_thread(path, store, err);

	path->writer = path_writer_new(store, focus, path->ts - focus->wall_start_ts);
	if (path->ts == focus->wall_end_ts)
		follow_open_waits(path);
	path->expected = path->endings[path->utid].stretch;
	if (rc == 0 && path->utid)
		rc = scan(path, store, err);
	go_back_to(path, focus->wall_start_ts, &(struct change){ 0 });
	return rc < 0 ? rc : path_writer_finish(path->writer, err);
}

static void cleanup(void *state)
{
	struct path *path = state;

	free(path->endings);
	path_writer_free(path->writer);
}

const struct derivation path_derivation = {
	.name = "path",
	.needs = DERIVATIONS(&focus_derivation),
	.is_large = true,
	.size = sizeof(struct path),
	.begin = begin,
	.steps = take_steps,
	.finish = finish,
	.cleanup = cleanup,
};
