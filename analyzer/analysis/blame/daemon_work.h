/* What the threads beyond a job's scope are doing, and how much each daemon has worked for the job.
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"

struct daemon_work {
	uint32_t upid_limit;
	uint8_t *states;   /* by utid */
	uint32_t *daemons; /* by utid: the upid of the daemon that it is a part of, or 0 */
	int32_t *running;  /* by that upid: its threads on CPUs */
	int64_t *work_ns;  /* likewise */
};

void daemon_work_begin(struct daemon_work *work, const struct survey *survey);
void daemon_work_cleanup(struct daemon_work *work);
void daemon_work_merge(struct daemon_work *into, const struct daemon_work *part);
/* The daemon that has worked most, or 0. */
uint32_t daemon_work_most(const struct daemon_work *work, int64_t *work_ns);

/* Takes each step of a thread beyond the scope. */
static inline void daemon_work_take_step(struct daemon_work *work, const struct step *step)
{
	work->states[step->to.utid] = step->to.state;
	work->running[work->daemons[step->to.utid]] +=
		(step->to.state == STATE_RUNNING) - (step->from.state == STATE_RUNNING);
}

/* How many threads of that one's daemon are on CPUs; 0 if it is a part of none. */
static inline int32_t daemon_work_running(const struct daemon_work *work, uint32_t utid)
{
	return work->daemons[utid] ? work->running[work->daemons[utid]] : 0;
}

/* The critical path was in that thread for so long. Yields its daemon's work meanwhile. */
static inline int64_t daemon_work_count(struct daemon_work *work, uint32_t utid, int64_t ns)
{
	int64_t work_ns = ns * daemon_work_running(work, utid);

	work->work_ns[work->daemons[utid]] += work_ns;
	return work_ns;
}
