#include "analyzer/derive/timeslice_scan.h"

#include "analyzer/store/query.h"

struct scanned_thread {
	struct timeslice timeslice;
	bool is_key;
	bool is_wanted; /* its time slice in progress */
};

void timeslice_scan_open(struct timeslice_scan *scan, struct store *store,
			 const struct virtual_bounds *bounds, unsigned parts, bool counts)
{
	*scan = (struct timeslice_scan){
		.store = store, .bounds = bounds, .parts = parts, .counts = counts
	};
}

void timeslice_scan_cleanup(struct timeslice_scan *scan)
{
	walk_free(MOVE(scan->walk));
	free(MOVE(scan->threads));
	scan->next = scan->end = NULL;
	scan->open = 0;
}

/* Marks the threads, and narrows the range to their lives. */
static int take_keys(struct timeslice_scan *scan, struct error *err)
{
	const struct focus *focus = scan->focus;
	AUTO(query) struct query *life = NULL;
	int64_t first_ts = INT64_MAX, last_ts = INT64_MIN;
	int rc = query_open(scan->store, "SELECT start_ts, end_ts FROM thread WHERE utid = :utid",
			    &life, err);

	ARRAY_EACH(utid, scan->bounds->keys) {
		if (rc < 0 || *utid < focus->first_utid || *utid >= focus->utid_limit)
			continue;
		scan->threads[*utid].is_key = true;
		query_reset(life);
		query_bind_integer(life, ":utid", *utid);
		rc = query_next(life, err);
		first_ts = MIN(first_ts, rc > 0 ? query_integer(life, 0) : 0);
		last_ts = MAX(last_ts, rc > 0 && !query_is_null(life, 1) ? query_integer(life, 1)
									 : INT64_MAX);
	}
	scan->from_ts = MAX(scan->from_ts, first_ts);
	scan->to_ts = MIN(scan->to_ts, last_ts);
	return MIN(rc, 0);
}

/* 1: it has begun on the next recording. 0: there is none. */
static int begin_recording(struct timeslice_scan *scan, struct error *err)
{
	timeslice_scan_cleanup(scan);
	scan->focus = focus_at(scan->store, scan->focuses_begun++);
	if (!scan->focus)
		return 0;
	scan->threads = mem_new(scan->focus->utid_limit, sizeof(*scan->threads));
	scan->from_ts = scan->bounds->from;
	scan->to_ts = scan->bounds->to;
	for (uint32_t utid = scan->focus->first_utid; utid < scan->focus->utid_limit; utid++)
		scan->threads[utid] =
			(struct scanned_thread){ NO_TIMESLICE, .is_key = !scan->bounds->has_keys };

	int rc = scan->bounds->has_keys ? take_keys(scan, err) : 0;

	if (rc == 0)
		rc = walk_open_before(scan->store, focus_window(scan->focus),
				      scan->counts ? 0 : MIN(scan->from_ts, scan->to_ts),
				      &scan->walk, err);
	if (rc < 0)
		return rc;
	for (uint32_t utid = scan->focus->first_utid;
	     scan->bounds->has_keys && !scan->counts && utid < scan->focus->utid_limit; utid++)
		if (scan->threads[utid].is_key)
			walk_follow(scan->walk, utid);
	return 1;
}

static unsigned part_of(unsigned state)
{
	return state == STATE_RUNNING	? PART_RUN
	       : state_is_queued(state) ? PART_QUEUE
	       : state == STATE_NONE	? 0
					: PART_WAIT;
}

/* Yields whether the step ends a time slice that is wanted. */
static inline bool take_step(struct timeslice_scan *scan, const struct step *step)
{
	struct scanned_thread *thread = &scan->threads[step->to.utid];

	if ((!thread->is_key && !scan->counts) || step->to.state == STATE_MOVED ||
	    !timeslice_is_kept(scan->focus, step->to.utid))
		return false;

	bool has_ended = timeslice_take(&thread->timeslice, step), was_wanted = thread->is_wanted;

	if (has_ended) {
		scan->id++;
		scan->timeslice = thread->timeslice;
		thread->timeslice = NO_TIMESLICE;
	}
	thread->is_wanted = (was_wanted && !has_ended && step->to.state != STATE_NONE) ||
			    (thread->is_key && part_of(step->to.state) & scan->parts &&
			     step->to.ts >= scan->from_ts && step->to.ts <= scan->to_ts);
	scan->open += thread->is_wanted - was_wanted;
	return has_ended && was_wanted;
}

/* The next recording's ids go on from this one's last. */
static bool has_all(const struct timeslice_scan *scan)
{
	return !scan->open &&
	       (scan->from_ts > scan->to_ts || (scan->end && scan->end[-1].to.ts > scan->to_ts)) &&
	       !(scan->counts && focus_at(scan->store, scan->focuses_begun));
}

int timeslice_scan_next(struct timeslice_scan *scan, struct error *err)
{
	for (;;) {
		while (scan->next < scan->end)
			if (take_step(scan, scan->last = scan->next++))
				return 1;

		int rc = scan->walk && !has_all(scan) ? walk_next(scan->walk, &scan->next, err) : 0;

		if (rc > 0)
			scan->end = scan->next + rc;
		else if (rc < 0 || (rc = begin_recording(scan, err)) <= 0)
			return rc;
	}
}
