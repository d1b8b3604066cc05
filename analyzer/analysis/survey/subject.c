/* Tells a job from a service, and finds when the job began and in which thread it ended. */
#include "analyzer/analysis/survey/internal.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"

int subject_read(struct survey *survey, struct store *store, struct error *err)
{
	const struct focus *focus = survey->focus;
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				embedded_text("schema/queries/subject.sql"), &query, err);

	if (rc == 0)
		rc = query_next(query, err);
	if (rc <= 0)
		return rc;

	bool is_scoped = (query_integer(query, 0) || focus->command_upid) && !focus->has_all;

	survey->tells_timers = query_integer(query, 2);
	survey->tells_parents = query_integer(query, 3);
	survey->subject = !is_scoped		    ? SUBJECT_MACHINE
			  : query_integer(query, 1) ? SUBJECT_JOB
						    : SUBJECT_SERVICE;
	survey->may_be_job = focus->command_upid || focus->has_selection ||
			     (is_scoped && query_integer(query, 4));
	return 0;
}

/* Those of the focus whose parents are beyond it. */
static void mark_first_processes(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) bool *is_selected = mem_new(focus->upid_limit, sizeof(*is_selected));

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		if (focus->threads[utid].upid && survey->threads[utid].end_ts)
			is_selected[focus->threads[utid].upid] |= focus->threads[utid].selected;
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		survey->is_final[utid] = focus->threads[utid].selected &&
					 survey->threads[utid].end_ts &&
					 !is_selected[survey->threads[utid].parent_upid];
}

/* With no command, any process. */
static void mark_command(struct survey *survey)
{
	const struct focus *focus = survey->focus;

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		survey->is_final[utid] =
			focus->threads[utid].selected && survey->threads[utid].end_ts &&
			(!focus->command_upid || focus->threads[utid].upid == focus->command_upid);
}

static bool ended_by_themselves(const struct survey *survey)
{
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		if (survey->is_final[utid] &&
		    (thread->end_ts == STILL_ALIVE || thread->was_signalled))
			return false;
	}
	return true;
}

/*
 * Whether what was attached to had been at work before the recording, and then just finished. A
 * server gets requests from outside, and so does its first process, if only the signal to stop.
 */
static bool ran_to_completion(const struct survey *survey)
{
	int64_t requests = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		int64_t own = survey->threads[utid].outside_requests;

		if (survey->is_final[utid] &&
		    (own || (survey->threads[utid].is_main && survey->threads[utid].creator)))
			return false;
		requests += own;
	}
	return requests < REPEATED_WAKES && ended_by_themselves(survey);
}

/* The path ends in the final thread that was the last to do anything; the living come first. */
static void find_last_thread(struct survey *survey, bool has_own_end)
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
		survey->last_ts = has_own_end && !is_alive ? thread->last.ts : focus->wall_end_ts;
	}
}

static int64_t first_start(const struct survey *survey)
{
	int64_t ts = survey->last_ts;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		if (survey->is_final[utid])
			ts = MIN(ts, survey->threads[utid].start_ts);
	return ts;
}

void subject_settle(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	bool has_ended = !focus->command_upid && survey->may_be_job;

	survey->first_ts = focus->wall_start_ts;
	mark_first_processes(survey);

	bool is_job = focus->has_selection ? ended_by_themselves(survey)
					   : has_ended && ran_to_completion(survey);

	if (!focus->has_selection && !is_job)
		mark_command(survey);
	find_last_thread(survey, focus->has_selection || has_ended);
	if (is_job && survey->last_utid) {
		survey->subject = SUBJECT_JOB;
		survey->first_ts = MAX(survey->first_ts, first_start(survey));
	} else if (focus->has_selection) {
		survey->subject = SUBJECT_SERVICE;
	}
}
