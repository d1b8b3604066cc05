#include "analyzer/analysis/survey/sleep_run.h"

/* Between two pieces of one wait, a thread does almost no work: at most this, */
#define MAX_RETRY_NS NS_PER_MS
/* and at most this part of the piece before, unless that is less than a system call takes. */
#define RETRY_PARTS 10
#define SYSTEM_CALL_NS (50 * NS_PER_US)
/* In a loop of long timeouts it may take this part of each, as redrawing a progress bar does. */
#define TICK_PARTS 100
/* An interrupt or the hypervisor makes a retry look long, but only one in this many. */
#define LONG_RETRY_PARTS 3
/* After one sleep, a wait under this part of it is hardly that sleep's retry: the thread met a
 * lock. */
#define LOCK_PARTS 30
/* A wait for a mutex lasts less than this part of a tick. */
#define MUTEX_PARTS 1000
/* A back-off multiplies its timeout by at most this. The JVM's monitors take 8. */
#define MAX_BACK_OFF 10

void sleep_run_add_piece(struct sleep_run *run, const struct step *step, int64_t peers_idle_ns)
{
	if (!run->pieces++) {
		run->start_ts = step->from.ts;
		run->peers_idle_ns = peers_idle_ns;
	}
	run->previous_ns = run->last_ns;
	run->last_ns = step_duration(step);
	run->longest_ns = MAX(run->longest_ns, run->last_ns);
}

static bool has_polled(const struct sleep_run *run)
{
	return run->polled_utid && run->release_piece == run->pieces &&
	       (run->pieces >= 2 || run->one_sleep_suffices);
}

bool sleep_run_is_brief(const struct sleep_run *run, int64_t work_ns)
{
	return work_ns <= MIN(MAX(run->last_ns / RETRY_PARTS, SYSTEM_CALL_NS), MAX_RETRY_NS);
}

bool sleep_run_is_retry(const struct sleep_run *run, int64_t work_ns)
{
	return sleep_run_is_brief(run, work_ns) ||
	       (!has_polled(run) && work_ns < run->longest_ns / LONG_RETRY_PARTS &&
		(run->long_retries + 1) * LONG_RETRY_PARTS <= run->pieces);
}

bool sleep_run_admit(struct sleep_run *run, const struct change *wait, int64_t work_ns)
{
	bool is_brief = sleep_run_is_brief(run, work_ns) ||
			(work_ns <= run->last_ns / TICK_PARTS && !has_polled(run) &&
			 (run->pieces >= 2 || wait->source == WAKE_TIMER));
	bool admits =
		wait->state == STATE_SLEEPING && !(has_polled(run) && wait->other) &&
		(is_brief || (wait->source == WAKE_TIMER && sleep_run_is_retry(run, work_ns)));

	run->long_retries += !is_brief;
	return admits;
}

/* A thread that backs off from a lock goes on as it began. */
static int64_t next_timeout_ns(const struct sleep_run *run, bool is_for_peer)
{
	double growth = (double)run->last_ns / (double)MAX(run->previous_ns, 1);

	return is_for_peer && run->pieces >= 2 && growth <= MAX_BACK_OFF
		       ? MAX(run->longest_ns, (int64_t)((double)run->last_ns * growth))
		       : run->longest_ns;
}

bool sleep_run_ends_with(const struct sleep_run *run, const struct step *step,
			 const struct errand *wakers, int64_t peers_timeout_ns)
{
	const struct change *wait = &step->from;
	int64_t timeout_ns = next_timeout_ns(run, peers_timeout_ns != NO_PEER);
	/* Threads that take turns at one lock have one timeout, and may hand it over at once. */
	bool shares_timeout = peers_timeout_ns > 0 &&
			      llabs(peers_timeout_ns - run->last_ns) <= run->last_ns / RETRY_PARTS;

	/* Its waker had only just woken when the wait began, so the two met at a lock. */
	if (errand_includes_wait(wakers, step->to.ts, step_duration(step)) &&
	    wakers->start_ts <= wait->ts && wait->ts - wakers->start_ts < run->last_ns)
		return false;
	/* A piece that is longer than the timeout belongs to another wait. */
	return wait->state == STATE_SLEEPING &&
	       (run->pieces >= 2
			? wait->other || wait->source > WAKE_TIMER
			: wait->other && (shares_timeout ||
					  step_duration(step) * LOCK_PARTS >= run->longest_ns)) &&
	       step_duration(step) <= timeout_ns + timeout_ns / RETRY_PARTS;
}

void sleep_run_offer_release(struct sleep_run *run, uint32_t polled_utid, int64_t ts,
			     int64_t peers_idle_ns)
{
	run->polled_utid = polled_utid;
	run->is_for_lock = run->is_for_holder = run->is_for_start = false;
	run->release_ts = ts;
	run->release_piece = run->pieces + run->is_asleep;
	run->were_peers_idle =
		peers_were_idle(peers_idle_ns - run->peers_idle_ns, ts - run->start_ts);
}

/* It waited for the other, as much as if that one had woken it. */
static void count_poll(const struct sleep_run *run, struct thread_facts *poller,
		       struct thread_facts *polled)
{
	int64_t waited_ns = run->release_ts - run->start_ts;

	if (poller->name_id == polled->name_id) {
		poller->waited[SAME_NAME].waited_ns += waited_ns;
		polled->ended[SAME_NAME].waited_ns += waited_ns;
	} else if (run->is_for_lock) {
		poller->waited_in_process.count++;
		poller->waited_in_process.waited_ns += waited_ns;
		polled->ended_in_process.count++;
		polled->ended_in_process.waited_ns += waited_ns;
	}
}

void sleep_run_end(struct sleep_run *run, struct survey *survey, uint32_t utid)
{
	if (has_polled(run)) {
		struct thread_facts *poller = &survey->threads[utid],
				    *polled = &survey->threads[run->polled_utid];

		count_poll(run, poller, polled);
		polled->held_polled_lock |= run->is_for_holder;
		*ARRAY_PUSH(poller->long_waits) =
			(struct long_wait){ run->start_ts,
					    run->release_ts,
					    run->polled_utid,
					    run->pieces,
					    run->were_peers_idle ? WAIT_PEERS_IDLE : 0,
					    WAKE_TASK,
					    .is_poll = true,
					    .is_for_holder = run->is_for_holder,
					    .is_for_start = run->is_for_start };
		*ARRAY_PUSH(survey->turns) =
			(struct path_turn){ run->release_ts, utid, run->polled_utid };
	}
	*run = (struct sleep_run){ .is_asleep = run->is_asleep };
}

void ticks_take_wait(struct ticks *ticks, const struct survey *survey, const struct step *step)
{
	const struct change *wait = &step->from;
	const struct thread_facts *thread = &survey->threads[wait->utid];
	int64_t dur = step_duration(step);

	if (wait->source == WAKE_TIMER) {
		ticks->longest_ns = MAX(ticks->longest_ns, dur);
		/* A much shorter sleep is a timed wait for a lock. */
		if (dur >= ticks->longest_ns / RETRY_PARTS)
			ticks->stopped_ts = 0;
		return;
	}
	/* A tick may meet another thread at a mutex, or wait for the disk. */
	if (ticks->stopped_ts || !wait->other || dur < ticks->longest_ns / MUTEX_PARTS ||
	    (survey->threads[wait->other].name_id == thread->name_id && thread->has_own_name))
		return;
	ticks->stopped_ts = step->to.ts;
	ticks->running_ns = thread->running_ns;
}

void ticks_end_thread(const struct ticks *ticks, struct thread_facts *thread)
{
	if (thread->running_ns - ticks->running_ns <= ticks->longest_ns / RETRY_PARTS)
		thread->stopped_ts = ticks->stopped_ts;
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

static int by_time_within(const void *ts, const void *wait)
{
	const struct long_wait *whole = wait;

	return *(const int64_t *)ts < whole->start_ts ? -1 : *(const int64_t *)ts >= whole->end_ts;
}

const struct long_wait *survey_find_timeouts(const struct survey *survey, uint32_t utid, int64_t ts)
{
	const struct thread_facts *thread = &survey->threads[utid];
	const struct long_wait *whole =
		thread->long_waits.count
			? bsearch(&ts, thread->long_waits.items, thread->long_waits.count,
				  sizeof(*whole), by_time_within)
			: NULL;

	return whole && !whole->is_poll ? whole : NULL;
}

/*
 * A thread may sleep for a while, and then begin a loop of waits for a device. The first of those
 * cut no timeout short, if it is like the many others and none of them ever timed out.
 */
static void drop_lone_timeouts(struct thread_facts *thread)
{
	const struct prompt_waits *others = &thread->prompt_waits;
	struct long_wait *lone = NULL;

	if (others->count < REPEATED_WAKES)
		return;
	ARRAY_EACH(whole, thread->long_waits) {
		if (whole->other)
			continue;
		if (lone)
			return;
		lone = whole;
	}

	int64_t usual_ns = others->total_ns / others->count;

	if (!lone || lone->last_piece_ns > 2 * usual_ns || 2 * lone->last_piece_ns < usual_ns)
		return;
	thread->long_waits.count--;
	memmove(lone, lone + 1,
		(thread->long_waits.items + thread->long_waits.count - lone) * sizeof(*lone));
}

void sleep_run_settle(struct survey *survey)
{
	/* A main thread may well sleep once, and then wait for a child; but hardly for a client. */
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		struct thread_facts *thread = &survey->threads[utid];

		if (thread->is_main && thread->long_waits.count == 1 &&
		    thread->long_waits.items->pieces == 1 && !thread->long_waits.items->is_poll &&
		    !thread->long_waits.items->is_call &&
		    !(thread->long_waits.items->source == WAKE_NETWORK &&
		      survey->focus->threads[thread->long_waits.items->other].selected))
			thread->long_waits.count = 0;
		drop_lone_timeouts(thread);
	}
}

void sleep_run_sort_turns(struct survey *survey)
{
	ARRAY_SORT(survey->turns, by_thread_and_time);
	ARRAY_EACH(turn, survey->turns)
		survey->threads[turn->utid].has_turns = true;
}
