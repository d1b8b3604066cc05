/*
 * A script may take a lock through a helper, which does nothing but wait for it:
 *
 *	job.sh   flock 9 ... ends;  work, work;  exits, which wakes the other's flock
 *	job.sh   flock 9 ........................... ends;  work, work;  exits
 *
 * A helper that reads a pipe from a like script looks the same, but those that get a lock pass it
 *on.
 */
#include "analyzer/analysis/survey/internal.h"

#define LEAST_PASSED_ON 2

static uint32_t process_of(const struct thread_facts *threads, uint32_t utid)
{
	while (utid && !threads[utid].is_main)
		utid = threads[utid].creator;
	return utid;
}

/* The process like its creator that it waited for on that one's behalf, or 0. */
static uint32_t find_giver(const struct thread_facts *threads, const struct thread_facts *helper)
{
	uint32_t giver = process_of(threads, helper->longest_waker), taker = helper->creator;

	if (!helper->is_main || helper->first_child || !threads[taker].role ||
	    !helper->awaited_ts ||
	    helper->awaited_ts >= helper->longest_wait_ts + helper->longest_wait_ns ||
	    helper->running_ns >= MIN(BRIEF_PROCESS_NS, helper->longest_wait_ns))
		return 0;
	/* As flock -u does. */
	if (threads[giver].role == helper->role)
		giver = threads[giver].creator;
	return giver != taker && threads[giver].role == threads[taker].role &&
			       !thread_descends_from(threads, taker, giver) &&
			       !thread_descends_from(threads, giver, taker)
		       ? giver
		       : 0;
}

void lock_helpers_find(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	struct thread_facts *threads = survey->threads;
	AUTO(idmap) struct idmap takers = { 0 };
	AUTO(idmap) struct idmap passed_on = { 0 }; /* by role */

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		if ((threads[utid].lock_giver = find_giver(threads, &threads[utid])))
			idmap_put(&takers, threads[utid].creator, utid);
	for (uint32_t utid = focus->first_utid; takers.count && utid < focus->utid_limit; utid++) {
		uint32_t giver = threads[utid].lock_giver, role = threads[giver].role;

		if (giver && idmap_get(&takers, giver))
			idmap_put(&passed_on, role, idmap_get(&passed_on, role) + 1);
	}
	for (uint32_t utid = focus->first_utid; takers.count && utid < focus->utid_limit; utid++)
		threads[utid].is_lock_helper =
			threads[utid].lock_giver &&
			idmap_get(&passed_on, threads[threads[utid].creator].role) >=
				LEAST_PASSED_ON;
}
