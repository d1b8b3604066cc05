/*
 * A timer, the network or another process wakes a thread for a short errand, such as a heartbeat or
 * a flush. It may hold a lock that a busy thread then waits for:
 *
 *	ticker  S..................t run.....  S........
 *	worker  run .................... S.. R run .....
 *
 * The worker waited for the errand, and not for the sleep before it. Had it come sooner, it would
 * have met another errand or none. So the path comes back to it, and a replay has a delay there.
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* What a thread does after such a sleep, for a few times the sleep's length at most. */
struct errand {
	int64_t start_ts, sleep_ns;
};

/* One thread's. It starts zeroed. */
struct collider {
	struct errand errand;
	uint32_t needed_utid;	       /* the last thread whose errand it did depend on, */
	int64_t needed_ts;	       /* and that errand's start */
	int64_t met_sleep_ns;	       /* before the last errand that it met */
	int64_t waited_ns, spanned_ns; /* in its collisions; and those with the time before each */
};

/* Whether a wait that ends at `ts` is just a hitch in the errand, as at an interpreter's lock. */
bool errand_includes_wait(const struct errand *errand, int64_t ts, int64_t dur);
/* Takes the end of a wait of any thread, with its waker's errand. */
void collisions_take_wait(struct collider *own, struct survey *survey, const struct step *step,
			  const struct errand *wakers);
/* After the walk: drops those of a thread that waited so much that the errands set its pace. */
void collisions_settle(struct collider *own, struct thread_facts *thread);
