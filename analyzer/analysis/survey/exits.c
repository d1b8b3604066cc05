/*
 * Finds how things ended. When one thread ends a process, the kernel kills the others, and the last
 * of those to die is the one that wakes the parent. Nothing waited for their work, so the path must
 * go to the thread that ended the process:
 *
 *	main    load ......... exit_group, dies
 *	ticker  run ................................ dies, wakes the parent
 *
 * No default event says who called exit_group. It is taken to be the main thread: where that was
 * woken only to die, the path goes on from it to the thread that woke it.
 */
#include "analyzer/analysis/survey/internal.h"

/* A killed thread is gone within this time, */
#define KILL_NS (2 * NS_PER_MS)
/* unless it has to wait for a CPU, or to free a large address space. */
#define SLOW_KILL_NS (250 * NS_PER_MS)
/* That is at most this part of the life that it had. */
#define KILL_PARTS 4

/* The ender slept until this thread ended, or one that worked with it and so ended with it. */
static bool was_joined(const struct survey *survey, uint32_t utid, const struct thread_facts *ender)
{
	const struct thread_facts *thread = &survey->threads[utid],
				  *joined = &survey->threads[ender->last_waker];

	if (survey_find_collision(survey, ender - survey->threads, ender->last_woken_ts))
		return false;
	/* One that has slept since then woke it for something else than its own end. */
	if (ender->last_waker == utid)
		return thread->last_sleep_ts <= ender->last_woken_ts ||
		       thread->end_order < ender->end_order;
	if (joined->end_ts > ender->end_ts || joined->name_id != thread->name_id)
		return false;
	if (thread->end_order < ender->end_order)
		return thread->has_own_name || thread->rounds >= REPEATED_WAKES;
	/* A join returns as the thread begins to exit, so an ender with no more to do can pass it.
	 */
	return thread->rounds >= REPEATED_WAKES && thread->last_sleep_ts < joined->end_ts &&
	       ender->end_ts - joined->end_ts <= KILL_NS;
}

static bool was_killed_by(const struct survey *survey, uint32_t utid,
			  const struct thread_facts *ender)
{
	const struct thread_facts *thread = &survey->threads[utid];

	if (was_joined(survey, utid, ender))
		return false;
	if (thread->end_order < ender->end_order)
		return ender->end_ts - thread->end_ts <= KILL_NS &&
		       thread->end_ts > ender->resumed_ts;
	return thread->end_ts - ender->end_ts <= SLOW_KILL_NS &&
	       thread->last_sleep_ts <= ender->end_ts;
}

static void settle_thread(struct survey *survey, uint32_t utid, uint32_t ender)
{
	struct thread_facts *thread = &survey->threads[utid];

	if (thread->end_ts == STILL_ALIVE || survey->threads[ender].end_ts == STILL_ALIVE)
		return;
	/* A creator that began to wait for it only a moment before it died is the one that killed
	 * it. */
	if (thread->was_signalled && thread->awaited_ts &&
	    thread->end_ts - thread->awaited_ts <=
		    MIN(SLOW_KILL_NS, (thread->awaited_ts - thread->start_ts) / KILL_PARTS)) {
		thread->was_killed = true;
		*ARRAY_PUSH(survey->turns) =
			(struct path_turn){ thread->awaited_ts, utid, thread->creator };
	}
	/* So it is if the creator never slept on it. */
	thread->was_killed |= thread->was_signalled && !thread->awaited_ts;
	if (ender == utid || !ender || !was_killed_by(survey, utid, &survey->threads[ender]))
		return;
	thread->was_killed = true;
	if (thread->end_order < survey->threads[ender].end_order)
		return;
	thread->ender = ender;
	*ARRAY_PUSH(survey->turns) =
		(struct path_turn){ survey->threads[ender].end_ts, utid, ender };
}

void exits_settle(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) uint32_t *mains = mem_new(focus->upid_limit, sizeof(*mains));

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		if (focus->threads[utid].upid && survey->threads[utid].end_ts &&
		    survey->threads[utid].is_main)
			mains[focus->threads[utid].upid] = utid;
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		if (survey->threads[utid].end_ts)
			settle_thread(survey, utid, mains[focus->threads[utid].upid]);
}

bool survey_tells_of_end(const struct survey *survey, uint32_t utid, uint32_t waker, int64_t ts)
{
	const struct thread_facts *facts = survey->threads;

	if (facts[waker].end_ts == STILL_ALIVE)
		return false;
	if (facts[waker].creator == utid)
		return ts >= facts[waker].done_ts;
	return facts[waker].ender && facts[facts[waker].ender].creator == utid;
}
