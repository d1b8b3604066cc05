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
#include "analyzer/store/query.h"
#include "common/base/embedded.h"

/* A killed thread is gone within this time, */
#define KILL_NS (2 * NS_PER_MS)
/* unless it has to wait for a CPU, or to free a large address space. */
#define SLOW_KILL_NS (250 * NS_PER_MS)
/* That is at most this part of the life that it had. */
#define KILL_PARTS 4

struct process_end {
	uint32_t main_utid;
	bool is_selected;
};

/* The ender slept until this thread ended, or one that worked with it and so ended with it. */
static bool was_joined(const struct survey *survey, uint32_t utid, const struct thread_facts *ender)
{
	const struct thread_facts *thread = &survey->threads[utid],
				  *joined = &survey->threads[ender->last_waker];

	if (survey_find_collision(survey, ender - survey->threads, ender->last_woken_ts))
		return false;
	return ender->last_waker == utid ||
	       (joined->end_ts <= ender->end_ts && joined->name_id == thread->name_id &&
		(thread->has_own_name || thread->rounds >= REPEATED_WAKES) &&
		thread->end_order < ender->end_order);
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

/* The command's process; or the selected ones whose parents are not selected; or else all. */
static bool is_final(const struct survey *survey, const struct process_end *processes,
		     uint32_t utid)
{
	const struct focus *focus = survey->focus;

	if (!focus->threads[utid].selected || !survey->threads[utid].end_ts)
		return false;
	if (focus->has_selection)
		return !processes[survey->threads[utid].parent_upid].is_selected;
	return !focus->command_upid || focus->threads[utid].upid == focus->command_upid;
}

/* The path ends in the final thread that was the last to do anything; the living come first. */
static void find_last_thread(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	int64_t latest_ts = -1;
	bool has_alive = false;

	survey->last_ts = focus->wall_end_ts;
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];
		bool is_alive = thread->last.state != STATE_NONE;

		if (!survey->is_final[utid] || !thread->last.utid || is_alive < has_alive ||
		    (is_alive == has_alive && thread->last_active_ts <= latest_ts))
			continue;
		has_alive = is_alive;
		latest_ts = thread->last_active_ts;
		survey->last_utid = utid;
		survey->last_ts =
			focus->has_selection && !is_alive ? thread->last.ts : focus->wall_end_ts;
	}
}

/* A selection is a job if each of its first processes ended of its own accord within the window. */
static bool selects_jobs(const struct survey *survey)
{
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		if (survey->is_final[utid] &&
		    (thread->end_ts == STILL_ALIVE || thread->was_signalled))
			return false;
	}
	return survey->last_utid;
}

static int64_t first_start(const struct survey *survey)
{
	int64_t ts = survey->last_ts;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		if (survey->is_final[utid])
			ts = MIN(ts, survey->threads[utid].start_ts);
	return ts;
}

static int find_subject(struct survey *survey, struct store *store, struct error *err)
{
	const struct focus *focus = survey->focus;
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				embedded_text("schema/queries/subject.sql"), &query, err);

	if (rc == 0)
		rc = query_next(query, err);
	if (rc <= 0)
		return rc;

	bool is_scoped = query_integer(query, 0) || focus->command_upid;

	survey->tells_timers = query_integer(query, 2);
	survey->tells_parents = query_integer(query, 3);
	if (focus->has_selection)
		survey->subject = selects_jobs(survey) ? SUBJECT_JOB : SUBJECT_SERVICE;
	else if (!is_scoped || focus->has_all)
		survey->subject = SUBJECT_MACHINE;
	else
		survey->subject = query_integer(query, 1) ? SUBJECT_JOB : SUBJECT_SERVICE;
	return 0;
}

int exits_settle(struct survey *survey, struct store *store, struct error *err)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) struct process_end *processes = mem_new(focus->upid_limit, sizeof(*processes));

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		struct process_end *process = &processes[focus->threads[utid].upid];

		if (!focus->threads[utid].upid || !survey->threads[utid].end_ts)
			continue;
		process->is_selected |= focus->threads[utid].selected;
		if (survey->threads[utid].is_main)
			process->main_utid = utid;
	}
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		if (survey->threads[utid].end_ts)
			settle_thread(survey, utid, processes[focus->threads[utid].upid].main_utid);
		survey->is_final[utid] = is_final(survey, processes, utid);
	}
	find_last_thread(survey);

	int rc = find_subject(survey, store, err);

	survey->first_ts = focus->wall_start_ts;
	if (focus->has_selection && survey->subject == SUBJECT_JOB)
		survey->first_ts = MAX(survey->first_ts, first_start(survey));
	return rc;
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
