/*
 * Finds like threads that take their work from one queue. No event shows such a queue. But threads
 * that start together, get unequal CPU time and still end together must have evened it out:
 *
 *	worker-0  ==========|     had a CPU to itself, and did 10
 *	worker-1  = = = = = |     shared one with other work, and did 5
 *
 * Without the other work, worker-0 would have had less to do, and a replay has to know that.
 */
#include "analyzer/analysis/survey/internal.h"

/* Their CPU times differ by more than this many times what their starts and ends do. */
#define WORK_SPREAD 2
/* Each is running or queued for all but this part of its life. */
#define BLOCKED_PARTS 10

struct range {
	int64_t least, most;
};

static void widen(struct range *range, int64_t value)
{
	*range = (struct range){ MIN(range->least, value), MAX(range->most, value) };
}

static bool were_evened_out(struct range starts, struct range ends, struct range work)
{
	return (work.most - work.least) / WORK_SPREAD >
	       starts.most - starts.least + ends.most - ends.least;
}

/* A namesake from another phase did not. */
static bool came_to_lock(const struct thread_facts *thread)
{
	return thread->rounds || thread->spin_ns ||
	       thread->waited[SAME_NAME].waited_ns + thread->ended[SAME_NAME].waited_ns ||
	       thread->waited_in_process.count + thread->ended_in_process.count >= REPEATED_WAKES;
}

uint32_t survey_count_sharers(const struct survey *survey, const bool *members)
{
	struct range starts = { INT64_MAX, 0 }, ends = starts, work = starts;
	uint32_t count = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		/* Two processes that trade requests end together too. */
		if (!members[utid] || thread->is_main || thread->is_minor || !came_to_lock(thread))
			continue;
		widen(&starts, thread->start_ts);
		widen(&ends, thread->last_active_ts);
		widen(&work, thread->running_ns);
		count++;
	}
	return count && were_evened_out(starts, ends, work) ? count : 0;
}

/* Judges the siblings from `first` that are like it and alive with it. Yields the next sibling. */
static uint32_t judge_batch(struct survey *survey, uint32_t first)
{
	struct thread_facts *threads = survey->threads;
	struct range starts = { INT64_MAX, 0 }, ends = starts, work = starts;
	bool is_busy = true;
	uint32_t end = first;

	for (; end && threads[end].role == threads[first].role &&
	       threads[end].start_ts <= threads[first].end_ts;
	     end = threads[end].next_sibling) {
		widen(&starts, threads[end].start_ts);
		widen(&ends, threads[end].last_active_ts);
		widen(&work, threads[end].running_ns);
		is_busy &= !threads[end].was_killed && !threads[end].spin_ns &&
			   threads[end].end_ts != STILL_ALIVE &&
			   threads[end].blocked_ns <
				   survey_life_ns(survey, &threads[end]) / BLOCKED_PARTS;
	}
	if (is_busy && were_evened_out(starts, ends, work))
		for (uint32_t at = first; at != end; at = threads[at].next_sibling)
			threads[at].first_sharer = first;
	return end;
}

void sharing_find(struct survey *survey)
{
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		for (uint32_t at = survey->threads[utid].first_child; at;)
			at = judge_batch(survey, at);
}
