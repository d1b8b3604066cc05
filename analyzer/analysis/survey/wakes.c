#include "analyzer/analysis/survey/wakes.h"

/* The wake-ups of a barrier follow each other within this much of the waker's CPU time, */
#define MAX_BURST_GAP_NS (100 * NS_PER_US)
/* and the work before them is at least this many times as long as the gaps. */
#define BURST_LEAD 8

void wakes_mark_wait(struct thread_facts *thread, uint32_t number, enum wait_mark mark)
{
	while (thread->marks.count <= number / 4)
		(void)ARRAY_PUSH(thread->marks);
	thread->marks.items[number / 4] |= mark << number % 4 * 2;
}

static void count_handoff(struct survey *survey, uint32_t utid, const struct wake *wake, int by)
{
	struct thread_facts *waker = &survey->threads[utid],
			    *waiter = &survey->threads[wake->waiter];
	enum name_match match = waker->name_id == waiter->name_id ? SAME_NAME : OTHER_NAME;
	struct handoffs *sums[] = { &waker->ended[match], &waiter->waited[match],
				    &waker->ended_in_process, &waiter->waited_in_process };
	bool is_in_process =
		match == OTHER_NAME && !wake->was_process_idle &&
		survey->focus->threads[utid].upid == survey->focus->threads[wake->waiter].upid;

	for (size_t i = 0; i < (is_in_process ? 4 : 2); i++) {
		sums[i]->count += by;
		sums[i]->waited_ns += by * wake->waited_ns;
	}
	if (is_in_process && waker->is_main && waker->ended_in_process.count <= REPEATED_WAKES / 2)
		waker->setup_ns = wake->running_ns + waker->prompt_waits.total_ns;
	waker->feeding[match].count += by * wake->feeds;
}

static void note_feeding(struct feeding *feeding, const struct wake *wake, int64_t ts)
{
	if (!feeding->last_utid)
		feeding->first_ts = ts - wake->waited_ns;
	feeding->turns += feeding->last_utid && feeding->last_utid != wake->waiter;
	feeding->last_utid = wake->waiter;
	feeding->last_ts = ts;
}

static void count_barrier_wait(struct survey *survey, const struct wake *wake)
{
	struct thread_facts *waiter = &survey->threads[wake->waiter];
	size_t count = waiter->long_waits.count;

	waiter->barrier_waits++;
	wakes_mark_wait(waiter, wake->wait_number, WAIT_BARRIER);
	if (count && waiter->long_waits.items[count - 1].end_ts == waiter->last_woken_ts)
		waiter->long_waits.items[count - 1].marks |= WAIT_BARRIER;
}

/* Whether the wake-up goes on a burst, which is how a barrier releases its threads. */
static bool extends_burst(struct wakers *wakers, uint32_t utid, const struct wake *wake)
{
	struct waker *waker = &wakers->threads[utid];
	int64_t gap_ns = wake->running_ns - waker->run_at_waking;
	bool extends = waker->burst_size && gap_ns <= MAX_BURST_GAP_NS &&
		       gap_ns * BURST_LEAD <= waker->lead_ns &&
		       wakers->threads[wake->waiter].woken_in_burst != waker->burst;

	waker->run_at_waking = wake->running_ns;
	waker->longest_gap_ns = MAX(waker->longest_gap_ns, gap_ns);
	if (!extends) {
		waker->burst = ++wakers->bursts;
		waker->burst_size = 0;
		waker->lead_ns = gap_ns;
	}
	wakers->threads[wake->waiter].woken_in_burst = waker->burst;
	return extends;
}

static bool has_namesakes(const struct survey *survey, const struct waker *waker,
			  const struct thread_facts *third)
{
	uint32_t first = survey->threads[waker->burst_start[0].waiter].name_id,
		 second = survey->threads[waker->burst_start[1].waiter].name_id;

	return first == second || third->name_id == first || third->name_id == second;
}

void wakes_settle(const struct waker *waker, struct thread_facts *thread)
{
	thread->quiet_ns = MAX(waker->longest_gap_ns, thread->running_ns - waker->run_at_waking);
	thread->last_handed = waker->last_handed;
}

FLATTEN void wakes_take(struct wakers *wakers, struct survey *survey, uint32_t utid,
			const struct wake *wake, int64_t ts)
{
	struct thread_facts *thread = &survey->threads[utid],
			    *waiter = &survey->threads[wake->waiter];
	struct waker *waker = &wakers->threads[utid];
	bool is_namesake = thread->name_id == waiter->name_id;

	thread->rounds += !extends_burst(wakers, utid, wake) && is_namesake;
	if (unlikely(!waiter->rounds))
		waiter->first_round_ns = waiter->running_ns;
	waiter->rounds += is_namesake;
	if (wake->waiter == thread->creator) {
		thread->creator_wakes++;
		thread->done_ts = ts;
		thread->awaited_ts = ts - wake->waited_ns;
		waker->run_at_telling = waker->run_at_waking;
	}

	bool pairs = waker->burst_size == 1 && waiter->has_own_name &&
		     waiter->name_id == survey->threads[waker->burst_start[0].waiter].name_id;

	/* Three unlike threads are a lock's next holder and the stages on both sides. */
	if (waker->burst_size == SURE_BURST - 1 && !has_namesakes(survey, waker, waiter))
		waker->burst_size = 0;
	if (waker->burst_size < SURE_BURST - 1 && !pairs) {
		waker->burst_start[waker->burst_size++] = *wake;
		count_handoff(survey, utid, wake, 1);
		waker->last_handed = is_namesake ? wake->waiter : waker->last_handed;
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
