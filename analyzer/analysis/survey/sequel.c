/*
 * No event in a window says which thread the job's end depends on, nor what a poll that its edge
 * cuts was for. So the whole job is surveyed too, and the path comes back from its true end.
 */
#include "analyzer/analysis/path.h"
#include "analyzer/analysis/survey/internal.h"
#include "analyzer/store/query.h"

/* A thread that runs for less than this part of the window only ticks along. */
#define HELPER_PARTS 100

static void note_thread(void *state, const struct change *stretch, uint32_t waiter,
			int64_t ts UNUSED, int64_t dur UNUSED)
{
	*(uint32_t *)state = waiter ?: stretch->utid;
}

static int find_end(const struct focus *focus, struct store *store, int64_t *end_ts,
		    struct error *err)
{
	AUTO(mem)
	char *sql =
		mem_printf("SELECT end_ts FROM main.process WHERE upid = %u", focus->command_upid);

	return query_number(store, sql, end_ts, err);
}

static void take_long_waits(struct survey *survey, struct survey *whole)
{
	free(survey->turns.items);
	survey->turns = whole->turns;
	whole->turns.items = NULL;
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		free(survey->threads[utid].long_waits.items);
		survey->threads[utid].long_waits = whole->threads[utid].long_waits;
		whole->threads[utid].long_waits.items = NULL;
		survey->threads[utid].has_turns = whole->threads[utid].has_turns;
	}
}

int sequel_follow(struct survey *survey, struct store *store, struct error *err)
{
	const struct focus *focus = survey->focus;
	struct focus longer = *focus;
	AUTO(survey) struct survey sequel = { 0 };
	uint32_t utid = 0;

	if (survey->subject != SUBJECT_JOB || !focus->command_upid || focus->has_selection ||
	    !focus->has_window)
		return 0;

	int rc = find_end(focus, store, &longer.wall_end_ts, err);

	if (rc < 0 || longer.wall_end_ts < focus->wall_end_ts ||
	    longer.wall_end_ts > focus->last_ts)
		return rc;
	longer.start_ts = longer.wall_start_ts = MIN(focus->origin_ts, focus->wall_start_ts);
	longer.end_ts = focus->last_ts;
	longer.has_window = false;
	rc = survey_run(&sequel, store, &longer, err);
	if (rc < 0)
		return rc;
	if (longer.wall_end_ts > focus->wall_end_ts) {
		/* One nanosecond of the window shows where the path leaves it. */
		longer.wall_start_ts = MAX(focus->wall_end_ts - 1, focus->wall_start_ts);
		rc = path_follow(&sequel, store, &(struct path_sink){ note_thread, NULL, &utid },
				 err);
	}
	take_long_waits(survey, &sequel);
	if (rc != 0 || !focus->threads[utid].selected ||
	    survey->threads[utid].last.state == STATE_NONE)
		return rc;
	survey->last_utid = utid;
	for (uint32_t at = focus->first_utid; at < focus->utid_limit; at++) {
		struct thread_facts *thread = &survey->threads[at];

		thread->is_bystander =
			at != utid && (sequel.threads[at].was_killed ||
				       thread->running_ns < focus_wall_ns(focus) / HELPER_PARTS);
	}
	return 0;
}
