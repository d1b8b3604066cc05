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

struct scanned {
	int64_t slack_ns;   /* what it has now */
	int64_t woken_ts;   /* the end of the wait that it is in, or 0 */
	int64_t resumed_ts; /* likewise, if a timer or a device ends it */
	int64_t started_ts; /* the end of its start-up */
	bool only_ends;	    /* it is woken from the wait that it is in only to exit */
};

struct scan {
	const struct survey *survey;
	int64_t *least_ns; /* by utid: the least that it has had so far */
	struct scanned *threads;
};

static int64_t slack_at(const struct scanned *thread, int64_t ts)
{
	return thread->woken_ts ? MIN(thread->slack_ns + thread->woken_ts - ts, SLACK_UNLIMITED)
				: thread->slack_ns;
}

static void limit(struct scan scan, uint32_t utid, int64_t ts, int64_t slack_ns)
{
	struct scanned *thread = &scan.threads[utid];

	thread->slack_ns = MIN(thread->slack_ns, slack_ns);
	if (ts >= thread->started_ts || scan.least_ns[utid] == SLACK_UNLIMITED)
		scan.least_ns[utid] = MIN(scan.least_ns[utid], slack_ns);
}

static void take_end(struct scan scan, const struct change *end)
{
	const struct thread_facts *facts = &scan.survey->threads[end->utid];
	const struct scanned *creator = &scan.threads[facts->creator];

	if (!(end->flags & CHANGE_CUT) && !facts->was_killed && facts->creator)
		limit(scan, end->utid, end->ts,
		      slack_at(creator, end->ts) + MAX(creator->resumed_ts - end->ts, 0));
}

static void take_change(struct scan scan, const struct change *change)
{
	struct scanned *thread = &scan.threads[change->utid];

	thread->slack_ns = slack_at(thread, change->ts);
	thread->woken_ts = thread->resumed_ts = 0;
	/* An idle worker's exit may be awaited at once, though its work was not. */
	if (unlikely(thread->only_ends))
		scan.least_ns[change->utid] = thread->slack_ns;
	thread->only_ends = false;
	if (unlikely(change->state == STATE_NONE))
		take_end(scan, change);
	if (!(change->flags & CHANGE_WOKEN) || change->other == change->utid)
		return;
	if (!change->other) {
		thread->resumed_ts = change->ts;
		return;
	}
	limit(scan, scan.survey->threads[change->other].ender ?: change->other, change->ts,
	      thread->slack_ns);
	if (change->flags & CHANGE_BIRTH)
		return;

	const struct thread_facts *facts = &scan.survey->threads[change->utid];

	thread->woken_ts = change->ts;
	thread->only_ends = facts->end_ts - change->ts < facts->running_ns / START_UP_PARTS;
}

static struct scanned scanned_at_end(const struct survey *survey, uint32_t utid)
{
	const struct thread_facts *thread = &survey->threads[utid];
	int64_t start_up_ns =
		MIN(survey_life_ns(survey, thread) / START_UP_PARTS, BRIEF_PROCESS_NS);

	return (struct scanned){ .slack_ns = survey->is_final[utid] && !thread->was_killed
						     ? MAX(survey->last_ts - thread->end_ts, 0)
						     : SLACK_UNLIMITED,
				 .started_ts = thread->creator ? thread->start_ts + start_up_ns
							       : INT64_MIN };
}

FLATTEN int slack_find(const struct survey *survey, struct store *store, int64_t *slack_ns,
		       struct error *err)
{
	const struct focus *focus = survey->focus;
	const int64_t start_ts = focus->wall_start_ts, end_ts = survey->last_ts;
	AUTO(mem) struct scanned *threads = mem_new(focus->utid_limit, sizeof(*threads));
	AUTO(rewind) struct rewind *rewind = NULL;
	const struct scan scan = { survey, slack_ns, threads };
	const struct change *changes;
	int rc = rewind_open(store, focus_window(focus), end_ts, &rewind, err);

	for (uint32_t utid = 0; utid < focus->utid_limit; utid++) {
		threads[utid] = scanned_at_end(survey, utid);
		slack_ns[utid] = threads[utid].slack_ns;
	}
	while (rc >= 0 && (rc = rewind_next(rewind, &changes, err)) > 0) {
		for (const struct change *change = changes + rc; change-- > changes;)
			if (change->utid && change->state != STATE_MOVED && change->ts <= end_ts &&
			    change->ts >= start_ts)
				take_change(scan, change);
		if (changes->ts < start_ts)
			break;
	}
	return MIN(rc, 0);
}
