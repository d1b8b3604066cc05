#include "analyzer/analysis/survey/internal.h"

/* Between two pieces of one wait, a thread does almost no work: at most this, */
#define MAX_RETRY_NS NS_PER_MS
/* and at most this part of the piece before, unless that is less than a system call takes. */
#define RETRY_PARTS 10
#define SYSTEM_CALL_NS (50 * NS_PER_US)
/* The wake-ups of a barrier follow each other within this much of the waker's CPU time, */
#define MAX_BURST_GAP_NS (100 * NS_PER_US)
/* and the work before them is at least this many times as long as the gaps. */
#define BURST_LEAD 8
/* One stage of a pipeline can wake the stage on each side, so only a third wake-up is proof. */
#define SURE_BURST 3
/* A thread that works for less than this part of its time is a helper, and no stage. */
#define HELPER_PARTS 100
/* A lock is held all through a wait for it. This part of the wait may pass in handing it over. */
#define QUIET_PARTS 4
/* From telling its parent to its last switch, an exiting process works for at most this. */
#define MAX_LAST_WORK_NS NS_PER_MS

/* One wake-up of a waiting thread by another. */
struct wake {
	uint32_t waiter, wait_number;
	int64_t waited_ns;
	bool feeds;
};

/* Timer sleeps with almost no work between them. */
struct series {
	uint32_t pieces;
	int64_t start_ts, last_ns, longest_ns, quiet_ns;
	uint32_t releaser; /* who may have been polled for, in the piece `release_piece` */
	uint32_t release_piece;
	int64_t release_ts;
};

struct progress {
	int64_t running_ts; /* or -1 */
	uint8_t state;
	bool is_in_timer;
	uint32_t waits;
	int64_t quiet_ns;	      /* its name's clock when its wait began */
	int64_t run_at_wake, work_ns; /* running_ns when it was last woken; its work before that */
	struct series series;

	/* As a waker. */
	int64_t run_at_waking, lead_ns, run_at_telling;
	uint64_t burst, woken_in_burst;
	uint32_t burst_size;
	struct wake burst_start[SURE_BURST - 1];
};

/* Counts the time in which no thread of one name is running, queued or waiting for the disk. */
struct quiet_clock {
	int32_t busy;
	int64_t quiet_ns, since_ts;
};

struct survey_walk {
	struct progress *threads;
	struct quiet_clock *clocks; /* by name_id */
	uint64_t bursts;
	uint32_t deaths;
};

int survey_begin(struct survey *survey, struct store *store, const struct focus *focus,
		 struct error *err)
{
	survey->focus = focus;
	survey->threads = mem_new_apart(focus->utid_limit, sizeof(*survey->threads));
	survey->is_final = mem_new(focus->utid_limit, sizeof(*survey->is_final));
	survey->walk = mem_new_apart(1, sizeof(*survey->walk));
	survey->walk->threads = mem_new_apart(focus->utid_limit, sizeof(*survey->walk->threads));

	int rc = roles_read_names(survey, store, err);

	survey->walk->clocks = mem_new_apart(survey->name_count + 1, sizeof(struct quiet_clock));
	return rc;
}

static int64_t running_at(const struct survey *survey, uint32_t utid, int64_t ts)
{
	const struct progress *progress = &survey->walk->threads[utid];

	return survey->threads[utid].running_ns +
	       (progress->state == STATE_RUNNING ? ts - progress->running_ts : 0);
}

static int64_t quiet_at(const struct survey *survey, uint32_t utid, int64_t ts)
{
	const struct quiet_clock *clock = &survey->walk->clocks[survey->threads[utid].name_id];

	return clock->quiet_ns + (clock->busy ? 0 : ts - clock->since_ts);
}

static void mark_wait(struct thread_facts *thread, uint32_t number, enum wait_mark mark)
{
	while (thread->marks.count <= number / 4)
		(void)ARRAY_PUSH(thread->marks);
	thread->marks.items[number / 4] |= mark << number % 4 * 2;
}

static bool may_have_polled(const struct series *series)
{
	return series->releaser && series->pieces >= 2 && series->release_piece == series->pieces;
}

/* The thread does something else, so if it was polling, it has seen what it polled for. */
static void end_series(struct survey *survey, uint32_t utid)
{
	struct series *series = &survey->walk->threads[utid].series;

	if (may_have_polled(series)) {
		*ARRAY_PUSH(survey->threads[utid].long_waits) =
			(struct long_wait){ series->start_ts, series->release_ts, series->releaser,
					    series->pieces,   WAIT_QUIET,	  WAKE_TASK,
					    .is_poll = true };
		*ARRAY_PUSH(survey->turns) =
			(struct path_turn){ series->release_ts, utid, series->releaser };
	}
	*series = (struct series){ 0 };
}

/* `releaser` did something that the thread may be polling for. */
static void offer_release(struct survey *survey, uint32_t utid, uint32_t releaser, int64_t ts)
{
	struct progress *poller = &survey->walk->threads[utid];

	if (!poller->series.pieces)
		return;
	poller->series.releaser = releaser;
	poller->series.release_ts = ts;
	poller->series.release_piece = poller->series.pieces + poller->is_in_timer;
}

static void begin_wait(struct survey *survey, const struct change *wait)
{
	struct thread_facts *thread = &survey->threads[wait->utid];
	struct progress *progress = &survey->walk->threads[wait->utid];
	struct series *series = &progress->series;

	progress->work_ns = thread->running_ns - progress->run_at_wake;
	progress->quiet_ns = quiet_at(survey, wait->utid, wait->ts);
	progress->is_in_timer = wait->source == WAKE_TIMER;
	progress->burst_size = 0;
	progress->waits++;
	thread->done_ts = 0;
	if (unlikely(series->pieces) &&
	    (wait->state != STATE_SLEEPING || (may_have_polled(series) && wait->other) ||
	     progress->work_ns >
		     MIN(MAX(series->last_ns / RETRY_PARTS, SYSTEM_CALL_NS), MAX_RETRY_NS)))
		end_series(survey, wait->utid);
	if (wait->source == WAKE_TASK && wait->other != wait->utid)
		offer_release(survey, wait->other, wait->utid, wait->ts);
}

static void count_handoff(struct survey *survey, uint32_t utid, const struct wake *wake, int by)
{
	struct thread_facts *waker = &survey->threads[utid],
			    *waiter = &survey->threads[wake->waiter];
	enum kinship kinship = waker->name_id == waiter->name_id ? NAMESAKE : STRANGER;
	struct handoffs *sums[] = { &waker->ended[kinship], &waiter->waited[kinship],
				    &waker->ended_in_process, &waiter->waited_in_process };
	bool is_in_process =
		kinship == STRANGER &&
		survey->focus->threads[utid].upid == survey->focus->threads[wake->waiter].upid;

	for (size_t i = 0; i < (is_in_process ? 4 : 2); i++) {
		sums[i]->count += by;
		sums[i]->waited_ns += by * wake->waited_ns;
	}
	waker->feeding[kinship].count += by * wake->feeds;
}

static void note_feeding(struct feeding *feeding, const struct wake *wake, int64_t ts)
{
	if (!feeding->last_utid)
		feeding->first_ts = ts - wake->waited_ns;
	feeding->feeds_several |= feeding->last_utid && feeding->last_utid != wake->waiter;
	feeding->last_utid = wake->waiter;
	feeding->last_ts = ts;
}

static void count_barrier_wait(struct survey *survey, const struct wake *wake)
{
	struct thread_facts *waiter = &survey->threads[wake->waiter];
	size_t count = waiter->long_waits.count;

	waiter->barrier_waits++;
	mark_wait(waiter, wake->wait_number, WAIT_BARRIER);
	if (count && waiter->long_waits.items[count - 1].end_ts == waiter->last_woken_ts)
		waiter->long_waits.items[count - 1].marks |= WAIT_BARRIER;
}

/* Whether the wake-up goes on a burst, which is how a barrier releases its threads. */
static bool extends_burst(struct survey *survey, uint32_t utid, uint32_t waiter, int64_t ts)
{
	struct progress *waker = &survey->walk->threads[utid];
	int64_t running_ns = running_at(survey, utid, ts),
		gap_ns = running_ns - waker->run_at_waking;
	bool extends = waker->burst_size && gap_ns <= MAX_BURST_GAP_NS &&
		       gap_ns * BURST_LEAD <= waker->lead_ns &&
		       survey->walk->threads[waiter].woken_in_burst != waker->burst;

	waker->run_at_waking = running_ns;
	if (!extends) {
		waker->burst = ++survey->walk->bursts;
		waker->burst_size = 0;
		waker->lead_ns = gap_ns;
	}
	survey->walk->threads[waiter].woken_in_burst = waker->burst;
	return extends;
}

static void take_wake(struct survey *survey, uint32_t utid, const struct wake *wake, int64_t ts)
{
	struct thread_facts *thread = &survey->threads[utid],
			    *waiter = &survey->threads[wake->waiter];
	struct progress *waker = &survey->walk->threads[utid];
	bool is_namesake = thread->name_id == waiter->name_id;

	thread->rounds += !extends_burst(survey, utid, wake->waiter, ts) && is_namesake;
	waiter->rounds += is_namesake;
	if (wake->waiter == thread->creator) {
		thread->done_ts = ts;
		thread->awaited_ts = ts - wake->waited_ns;
		waker->run_at_telling = waker->run_at_waking;
	}

	bool pairs = waker->burst_size == 1 && waiter->has_own_name &&
		     waiter->name_id == survey->threads[waker->burst_start[0].waiter].name_id;

	if (waker->burst_size < SURE_BURST - 1 && !pairs) {
		waker->burst_start[waker->burst_size++] = *wake;
		count_handoff(survey, utid, wake, 1);
		if (wake->feeds)
			note_feeding(&thread->feeding[is_namesake], wake, ts);
		return;
	}
	for (uint32_t i = 0; waker->burst_size < SURE_BURST && i < waker->burst_size; i++) {
		count_handoff(survey, utid, &waker->burst_start[i], -1);
		count_barrier_wait(survey, &waker->burst_start[i]);
	}
	waker->burst_size = SURE_BURST;
	if (waiter->is_main != thread->is_main)
		(thread->is_main ? thread : waiter)->barrier_peer =
			thread->is_main ? wake->waiter : utid;
	count_barrier_wait(survey, wake);
}

static void add_piece(struct progress *progress, const struct step *step)
{
	struct series *series = &progress->series;

	if (!series->pieces++) {
		series->start_ts = step->from.ts;
		series->quiet_ns = progress->quiet_ns;
	}
	series->last_ns = step_duration(step);
	series->longest_ns = MAX(series->longest_ns, series->last_ns);
}

static void end_wait(struct survey *survey, const struct step *step)
{
	const struct change *wait = &step->from;
	struct thread_facts *thread = &survey->threads[wait->utid];
	struct progress *progress = &survey->walk->threads[wait->utid];
	const struct series series = progress->series;
	int64_t ts = step->to.ts, waited_ns = step_duration(step);

	thread->blocked_ns += waited_ns;
	progress->run_at_wake = thread->running_ns;
	progress->is_in_timer = false;
	if (wait->source == WAKE_TIMER && wait->state == STATE_SLEEPING) {
		add_piece(progress, step);
		return;
	}

	/* A piece that is longer than the timeout belongs to another wait. */
	bool continues = series.pieces > !wait->other && wait->state == STATE_SLEEPING &&
			 (wait->other || wait->source > WAKE_TIMER) &&
			 waited_ns <= series.longest_ns + series.longest_ns / RETRY_PARTS;

	waited_ns = continues ? ts - series.start_ts : waited_ns;

	bool is_quiet = (quiet_at(survey, wait->utid, ts) -
			 (continues ? series.quiet_ns : progress->quiet_ns)) *
				QUIET_PARTS >
			waited_ns;

	if (unlikely(continues)) {
		progress->series = (struct series){ 0 };
		*ARRAY_PUSH(thread->long_waits) = (struct long_wait){
			series.start_ts,	   ts,		 wait->other,	  series.pieces,
			is_quiet ? WAIT_QUIET : 0, wait->source, .is_poll = false
		};
	} else if (unlikely(series.pieces)) {
		end_series(survey, wait->utid);
	}
	if (is_quiet && survey->threads[wait->other].name_id == thread->name_id)
		mark_wait(thread, progress->waits - 1, WAIT_QUIET);
	thread->last_waker = wait->other;
	thread->last_woken_ts = ts;
	thread->requests += wait->other || wait->source == WAKE_NETWORK;
	if (!(step->to.flags & CHANGE_WOKEN) || wait->other == wait->utid ||
	    !survey->focus->threads[wait->other].selected)
		return;
	take_wake(survey, wait->other,
		  &(struct wake){ wait->utid, progress->waits - 1, waited_ns,
				  progress->work_ns * HELPER_PARTS >= waited_ns },
		  ts);
}

static void end_thread(struct survey *survey, uint32_t utid, int64_t ts)
{
	struct thread_facts *thread = &survey->threads[utid];

	end_series(survey, utid);
	thread->creator_slept =
		thread->done_ts &&
		thread->running_ns - survey->walk->threads[utid].run_at_telling <= MAX_LAST_WORK_NS;
	if (!thread->creator_slept) {
		thread->done_ts = ts;
		thread->creator_slept =
			survey->walk->threads[thread->creator].state == STATE_SLEEPING;
	}
	offer_release(survey, thread->creator, utid, ts);
}

static void count_busy(struct survey *survey, const struct step *step)
{
	int by = (state_is_active(step->to.state) || step->to.state == STATE_BLOCKED) -
		 (state_is_active(step->from.state) || step->from.state == STATE_BLOCKED);
	struct quiet_clock *clock = &survey->walk->clocks[survey->threads[step->to.utid].name_id];

	if (!by)
		return;
	clock->quiet_ns = quiet_at(survey, step->to.utid, step->to.ts);
	clock->since_ts = step->to.ts;
	clock->busy += by;
}

static void take_focus_step(struct survey *survey, const struct step *step)
{
	const struct change *from = &step->from, *to = &step->to;
	struct progress *progress = &survey->walk->threads[to->utid];

	if (from->state == STATE_RUNNING)
		survey->threads[to->utid].running_ns += step_duration(step);
	progress->state = to->state;
	progress->running_ts = to->ts;
	if (state_is_blocked(from->state))
		end_wait(survey, step);
	count_busy(survey, step);
	if (state_is_blocked(to->state))
		begin_wait(survey, to);
	else if (unlikely(to->state == STATE_NONE) && !(to->flags & CHANGE_CUT))
		end_thread(survey, to->utid, to->ts);
}

static void take_step(struct survey *survey, const struct step *step)
{
	const struct change *from = &step->from, *to = &step->to;
	struct thread_facts *thread = &survey->threads[to->utid];
	int64_t wall_end_ts = survey->focus->wall_end_ts;

	if (unlikely(from->state == STATE_NONE)) {
		thread->start_ts = to->ts;
		thread->end_ts = STILL_ALIVE;
		thread->creator = to->flags & CHANGE_BIRTH && to->other < to->utid ? to->other : 0;
	} else if (from->ts < wall_end_ts) {
		if (unlikely(to->ts >= wall_end_ts || to->state == STATE_NONE))
			thread->last = to->ts < wall_end_ts ? *to : *from;
		if (state_is_active(from->state))
			thread->last_active_ts = MIN(to->ts, wall_end_ts);
	}
	if (to->state == STATE_SLEEPING)
		thread->last_sleep_ts = to->ts;
	if (unlikely(to->state == STATE_NONE) && !(to->flags & CHANGE_CUT)) {
		thread->end_ts = to->ts;
		thread->end_order = ++survey->walk->deaths;
	}
	if (to->flags & CHANGE_WOKEN && to->other) {
		survey->threads[to->other].wakes++;
		if (unlikely(survey->walk->threads[to->other].series.pieces))
			end_series(survey, to->other);
	}
	if (survey->focus->threads[to->utid].selected)
		take_focus_step(survey, step);
}

FLATTEN void survey_take_steps(void *survey, const struct step *steps, size_t count)
{
	EACH_STEP(step, steps, count)
		if (step->to.utid && step->to.state != STATE_MOVED)
			take_step(survey, step);
}

static void free_walk(struct survey *survey)
{
	if (survey->walk) {
		free(survey->walk->threads);
		free(survey->walk->clocks);
	}
	free(MOVE(survey->walk));
}

static int by_thread_and_time(const void *left, const void *right)
{
	const struct path_turn *a = left, *b = right;

	return COMPARE(a->utid, b->utid) ?: COMPARE(a->ts, b->ts);
}

const struct path_turn *survey_find_turn(const struct survey *survey, uint32_t utid, int64_t ts)
{
	const struct path_turn wanted = { ts, utid, 0 }, *turns = survey->turns.items;
	size_t low = 0, high = survey->turns.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (by_thread_and_time(&turns[middle], &wanted) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low && turns[low - 1].utid == utid ? &turns[low - 1] : NULL;
}

static int by_end(const void *ts, const void *wait)
{
	return COMPARE(*(const int64_t *)ts, ((const struct long_wait *)wait)->end_ts);
}

const struct long_wait *survey_find_long_wait(const struct survey *survey, uint32_t utid,
					      int64_t ts)
{
	const struct thread_facts *thread = &survey->threads[utid];

	if (!thread->long_waits.count)
		return NULL;
	return bsearch(&ts, thread->long_waits.items, thread->long_waits.count,
		       sizeof(struct long_wait), by_end);
}

int survey_finish(struct survey *survey, struct store *store, struct error *err)
{
	free_walk(survey);
	/* One sleep, and then one wait, is no sign of a timeout. */
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		struct thread_facts *thread = &survey->threads[utid];

		if (thread->long_waits.count == 1 && thread->long_waits.items->pieces == 1)
			thread->long_waits.count = 0;
	}

	int rc = exits_settle(survey, store, err);

	ARRAY_SORT(survey->turns, by_thread_and_time);
	ARRAY_EACH(turn, survey->turns)
		survey->threads[turn->utid].has_turns = true;
	roles_assign(survey);
	if (rc == 0)
		rc = slots_find(survey, store, err);
	sharing_find(survey);
	return rc;
}

int survey_run(struct survey *survey, struct store *store, const struct focus *focus,
	       struct error *err)
{
	int rc = survey_begin(survey, store, focus, err);

	if (rc == 0)
		rc = walk_all(store, focus_window(focus), survey_take_steps, survey, err);
	return rc < 0 ? rc : survey_finish(survey, store, err);
}

void survey_cleanup(struct survey *survey)
{
	for (uint32_t utid = 0; survey->threads && utid < survey->focus->utid_limit; utid++) {
		free(survey->threads[utid].marks.items);
		free(survey->threads[utid].long_waits.items);
		free(survey->threads[utid].inputs.items);
	}
	free_walk(survey);
	free(survey->threads);
	free(survey->is_final);
	free(survey->turns.items);
}
