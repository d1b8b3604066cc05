/*
 * Goes back from the end, which has no slack. A thread has no more slack than one that it wakes,
 * makes or is joined by. Before a wait for another thread, it has that wait's length more.
 *
 *	make   S.......................  run      joins both
 *	long   =======================            no slack
 *	short  ========                           what make's wait still had to go
 *
 * It is the recorded order that counts, so a job that frees a slot for a critical one has no slack.
 */
#include "analyzer/analysis/slack.h"

#include "analyzer/timeline/rewind.h"

/* As programs start, they meet at the kernel's locks. This part of a life sets no bound on the
 * rest. */
#define START_UP_PARTS 20

struct scan {
	const struct survey *survey;
	int64_t *least_ns;   /* by utid: the least that it has had so far */
	int64_t *slack_ns;   /* by utid: what it has now */
	int64_t *woken_ts;   /* by utid: the end of the wait that it is in, or 0 */
	int64_t *resumed_ts; /* likewise, if a timer or a device ends it */
};

static int64_t slack_at(const struct scan *scan, uint32_t utid, int64_t ts)
{
	int64_t waiting_ns = scan->woken_ts[utid] ? scan->woken_ts[utid] - ts : 0;

	return MIN(scan->slack_ns[utid] + waiting_ns, SLACK_UNLIMITED);
}

static void limit(struct scan *scan, uint32_t utid, int64_t ts, int64_t slack_ns)
{
	const struct thread_facts *thread = &scan->survey->threads[utid];
	int64_t start_up_ns =
		MIN(survey_life_ns(scan->survey, thread) / START_UP_PARTS, BRIEF_PROCESS_NS);

	scan->slack_ns[utid] = MIN(scan->slack_ns[utid], slack_ns);
	if (!thread->creator || ts - thread->start_ts >= start_up_ns ||
	    scan->least_ns[utid] == SLACK_UNLIMITED)
		scan->least_ns[utid] = MIN(scan->least_ns[utid], slack_ns);
}

static void take_change(struct scan *scan, const struct change *change)
{
	const struct survey *survey = scan->survey;
	const struct thread_facts *thread = &survey->threads[change->utid];

	scan->slack_ns[change->utid] = slack_at(scan, change->utid, change->ts);
	scan->woken_ts[change->utid] = 0;
	if (change->state == STATE_NONE && !(change->flags & CHANGE_CUT) && !thread->was_killed &&
	    thread->creator)
		limit(scan, change->utid, change->ts,
		      slack_at(scan, thread->creator, change->ts) +
			      MAX(scan->resumed_ts[thread->creator] - change->ts, 0));
	scan->resumed_ts[change->utid] =
		change->flags & CHANGE_WOKEN && !change->other ? change->ts : 0;
	if (!(change->flags & CHANGE_WOKEN) || !change->other || change->other == change->utid)
		return;
	limit(scan, survey->threads[change->other].ender ?: change->other, change->ts,
	      scan->slack_ns[change->utid]);
	if (!(change->flags & CHANGE_BIRTH))
		scan->woken_ts[change->utid] = change->ts;
}

int slack_find(const struct survey *survey, struct store *store, int64_t *slack_ns,
	       struct error *err)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) int64_t *woken_ts = mem_new(focus->utid_limit, sizeof(*woken_ts));
	AUTO(mem) int64_t *resumed_ts = mem_new(focus->utid_limit, sizeof(*resumed_ts));
	AUTO(rewind) struct rewind *rewind = NULL;
	AUTO(mem) int64_t *now_ns = mem_new(focus->utid_limit, sizeof(*now_ns));
	struct scan scan = { survey, slack_ns, now_ns, woken_ts, resumed_ts };
	const struct change *changes;
	int rc = rewind_open(store, focus_window(focus), survey->last_ts, &rewind, err);

	for (uint32_t utid = 0; utid < focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		slack_ns[utid] = now_ns[utid] = survey->is_final[utid] && !thread->was_killed
							? MAX(survey->last_ts - thread->end_ts, 0)
							: SLACK_UNLIMITED;
	}
	while (rc >= 0 && (rc = rewind_next(rewind, &changes, err)) > 0) {
		for (const struct change *change = changes + rc; change-- > changes;)
			if (change->utid && change->state != STATE_MOVED &&
			    change->ts <= survey->last_ts && change->ts >= focus->wall_start_ts)
				take_change(&scan, change);
		if (changes->ts < focus->wall_start_ts)
			break;
	}
	return MIN(rc, 0);
}
