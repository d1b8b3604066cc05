/*
 * The critical path: from the end, go back along a thread's stretches. Where another thread woke it
 * or made it, go on along that thread.
 *
 *	make  run  S.................................  R run      the path, back from the end:
 *	cc1        R run   D(disk)  R run ... exit, wakes make      make, cc1, the disk, cc1, make
 *
 * A waker beyond the scope may have been busy with other things for hours, so it is followed only
 * back to where the wait for it began. So is one that the waiter only collided with.
 *
 * The survey adds the turns that no wake-up shows: from a killed thread to the one that killed it,
 * and from a polling or spinning thread to the one that it waited for.
 */
#include "analyzer/analysis/path.h"

#include "analyzer/timeline/rewind.h"

/* A kill can lead to a poll at the same instant; any more turns than this would be a circle. */
#define MAX_TURNS_AT_ONCE 4

/* A step whose exact state is not known yet: see cut_stretch(). */
struct open_step {
	int64_t number;
	uint8_t state;
};

/* While the path is within a collision: whose that is, or 0; and the path's fields before it. */
struct detour {
	uint32_t utid, waiter;
	int64_t start_ts, wait_start_ts;
};

struct path {
	const struct survey *survey;
	const struct focus *focus;
	const struct path_sink *sink;
	int64_t steps, start_ts;
	int64_t ts;		      /* all from here on has been written */
	uint32_t utid;		      /* the thread being followed */
	struct change expected;	      /* what that thread was doing just before `ts` */
	const struct path_turn *turn; /* its next, or NULL */
	unsigned turns_at_once;
	uint32_t last_woken; /* the first that the path left for its waker at woken_ts, victims
				aside */
	int64_t woken_ts;
	uint32_t waiter;       /* the one to come back to, while an outsider is followed */
	int64_t wait_start_ts; /* no later than which its wait began */
	struct detour detour;
	struct open_step *open_steps; /* by utid */
	size_t open_count;
};

static void follow(struct path *path, uint32_t utid)
{
	path->utid = utid;
	path->turn = NULL;
	if (!unlikely(path->survey->threads[utid].has_turns))
		return;

	const struct path_turn *turn = survey_find_turn(path->survey, utid, path->ts);

	/* Where the path came from an ender at this very instant, its victim had not been killed
	 * yet. */
	if (turn && (path->turns_at_once >= MAX_TURNS_AT_ONCE ||
		     (turn->other == path->last_woken && turn->ts == path->woken_ts)))
		turn = survey_find_turn(path->survey, utid, path->ts - 1);
	path->turn = turn;
}

static void turn_to(struct path *path, uint32_t utid, bool is_birth)
{
	if (path->focus->threads[utid].selected) {
		path->waiter = 0;
	} else if (!path->waiter && !is_birth) {
		const struct long_wait *whole =
			survey_find_long_wait(path->survey, path->utid, path->ts);

		path->waiter = path->utid;
		path->wait_start_ts = whole ? whole->start_ts : path->ts;
	}
	follow(path, utid);
	path->expected = (struct change){ .utid = utid, .state = STATE_RUNNING };
	if (path->waiter == utid)
		path->waiter = 0;
}

/* At a window's end the thread may be in the middle of a wait, whose waker is already known. */
static void follow_open_waits(struct path *path)
{
	const struct thread_facts *threads = path->survey->threads;

	for (uint32_t hops = 0; hops < path->focus->utid_limit; hops++) {
		const struct change *stretch = &threads[path->utid].last;

		if (!state_is_blocked(stretch->state) || !stretch->other ||
		    threads[stretch->other].last.state == STATE_NONE)
			return;
		turn_to(path, stretch->other, false);
	}
}

static void go_back_to(struct path *path, int64_t ts, const struct change *stretch)
{
	ts = MAX(ts, path->start_ts);
	if (ts >= path->ts)
		return;
	path->sink->add(path->sink->state, stretch, path->waiter, ts, path->ts - ts);
	path->steps++;
	path->ts = ts;
	path->turns_at_once = 0;
}

/*
 * Leaves the thread in the middle of a stretch, whose own change is still ahead in the scan. What
 * followed tells its kind; its exact state is filled in when that change is met.
 */
static void cut_stretch(struct path *path, int64_t ts)
{
	struct open_step *open = &path->open_steps[path->utid];

	if (MAX(ts, path->start_ts) >= path->ts)
		return;
	go_back_to(path, ts, &path->expected);
	if (path->sink->correct && path->expected.state != STATE_RUNNING && !open->number) {
		*open = (struct open_step){ path->steps, path->expected.state };
		path->open_count++;
	}
}

static void settle_open_step(struct path *path, const struct change *change)
{
	struct open_step *open = &path->open_steps[change->utid];

	if (change->state != open->state && change->state != STATE_NONE)
		path->sink->correct(path->sink->state, open->number, change->state);
	open->number = 0;
	path->open_count--;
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
	while (unlikely(path->turn) && change->ts <= path->turn->ts) {
		cut_stretch(path, path->turn->ts);
		if (path->ts <= path->start_ts) {
			path->turn = NULL;
			break;
		}
		path->turns_at_once++;
		turn_to(path, path->turn->other, false);
	}
	if (unlikely(path->open_count) && path->open_steps[change->utid].number)
		settle_open_step(path, change);
	if (unlikely(change->utid == path->waiter) && change->ts <= path->wait_start_ts) {
		cut_stretch(path, change->ts);
		follow(path, path->waiter);
		/* A collision of its own ends here too, and one of the outsider's. */
		if (path->detour.utid == path->waiter || path->detour.waiter)
			path->detour.utid = 0;
		path->waiter = 0;
	} else if (unlikely(change->utid == path->detour.utid) &&
		   change->ts <= path->detour.start_ts) {
		cut_stretch(path, change->ts);
		follow(path, path->detour.utid);
		path->detour.utid = 0;
		path->waiter = path->detour.waiter;
		path->wait_start_ts = path->detour.wait_start_ts;
	} else if (change->utid == path->utid) {
		go_back_to(path, change->ts,
			   change->state == STATE_NONE ? &(struct change){ 0 } : change);
	} else {
		return;
	}
	path->expected = (struct change){ .utid = path->utid,
					  .state = state_before(change),
					  .source = change->source };
	/* A wake-up that came before the thread had left its CPU held nothing up. */
	if (!(change->flags & CHANGE_WOKEN) || !change->other || change->other == change->utid ||
	    change->left)
		return;

	const struct collision *collision =
		survey_find_collision(path->survey, change->utid, change->ts);

	if (unlikely(collision) && !path->detour.utid)
		path->detour = (struct detour){ change->utid, path->waiter, collision->start_ts,
						path->wait_start_ts };
	if (path->woken_ts != change->ts || path->survey->threads[path->last_woken].was_killed) {
		path->last_woken = change->utid;
		path->woken_ts = change->ts;
	}
	turn_to(path, change->other, change->flags & CHANGE_BIRTH);
}

/* The last change before `end` that can matter to the path, or NULL. */
static const struct change *next_of_note(const struct path *path, const struct change *first,
					 const struct change *end)
{
	bool takes_all = path->turn || (path->open_count | path->waiter | path->detour.utid);

	while (end-- > first)
		if (takes_all || end->utid == path->utid)
			return end;
	return NULL;
}

FLATTEN static int scan(struct path *path, struct store *store, struct error *err)
{
	AUTO(rewind) struct rewind *rewind = NULL;
	const int64_t end_ts = path->ts;
	const struct change *changes;
	int rc = rewind_open(store, focus_window(path->focus), end_ts, &rewind, err);

	while (rc >= 0 && (path->ts > path->start_ts || path->open_count) &&
	       (rc = rewind_next(rewind, &changes, err)) > 0)
		for (const struct change *change = changes + rc;
		     (change = next_of_note(path, changes, change));)
			if (change->utid && change->state != STATE_MOVED && change->ts < end_ts)
				take_change(path, change);
	return MIN(rc, 0);
}

static int go_back(struct path *path, struct store *store, struct error *err)
{
	AUTO(mem)
	struct open_step *open_steps = mem_new(path->focus->utid_limit, sizeof(*open_steps));

	path->open_steps = open_steps;

	int rc = path->utid ? scan(path, store, err) : 0;

	path->open_steps = NULL;
	path->waiter = 0;
	go_back_to(path, path->start_ts, &(struct change){ 0 });
	return rc;
}

int path_follow(const struct survey *survey, struct store *store, const struct path_sink *sink,
		struct error *err)
{
	const struct focus *focus = survey->focus;
	struct path path = { survey, focus, sink, .start_ts = focus->wall_start_ts,
			     .ts = survey->last_ts };

	follow(&path, survey->last_utid);
	if (path.ts == focus->wall_end_ts)
		follow_open_waits(&path);
	path.expected = survey->threads[path.utid].last;
	return go_back(&path, store, err);
}

int path_follow_thread(const struct survey *survey, struct store *store, uint32_t utid,
		       int64_t start_ts, int64_t end_ts, const struct path_sink *sink,
		       struct error *err)
{
	struct path path = { survey, survey->focus, sink, .start_ts = start_ts, .ts = end_ts };

	follow(&path, utid);
	path.expected = (struct change){ .utid = utid, .state = STATE_RUNNING };
	return go_back(&path, store, err);
}
