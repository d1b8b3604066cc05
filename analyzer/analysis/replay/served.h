/*
 * The CPU time that daemons spend for the threads that wait for them. Such a wait is no mere delay:
 * with more of them at once than there are CPUs, each takes longer. While threads wait for a
 * daemon, its running threads, with those of the processes that it started, are shared evenly among
 * them.
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* The second is its time in the queue, or while the daemon filled the CPUs with others' work. */
struct served_time {
	int64_t work_ns, queued_ns;
};

struct served {
	int32_t cpus;
	uint32_t *daemons; /* by utid: the upid of the daemon that it is a part of, or 0 */
	struct daemon_clock *clocks; /* by upid */
};

void served_begin(struct served *served, const struct survey *survey);
void served_cleanup(struct served *served);
/* Takes each step of a thread that is a part of a daemon. */
void served_take_step(struct served *served, const struct step *step, int64_t ts);
/*
 * A wait for that thread begins (`by` is 1) or ends (-1). Yields a clock, whose growth between the
 * two is the waiter's share.
 */
struct served_time served_add_waiter(struct served *served, uint32_t waker, int by, int64_t ts);
