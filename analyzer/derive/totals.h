/* What steps add up to, for a thread and for a CPU. The tables and the live views count with this.
 */
#pragma once

#include "analyzer/ingest/event.h"
#include "analyzer/timeline/walk.h"
#include "common/base/histogram.h"

/* Zeroed totals are empty. */
struct totals {
	uint64_t time[ACTIVITY_COUNT];
	int64_t voluntary, involuntary, migrations;
	int64_t threads; /* 1 for a thread that was seen */
	struct histogram delays;
};

/* All but the delays. `ns` is the part of the step's time that belongs here. */
static inline void totals_count(struct totals *totals, const struct step *step, int64_t ns)
{
	totals->threads = 1;
	totals->time[change_activity(&step->from)] += ns;
	totals->migrations += step->to.state == STATE_MOVED;
	totals->voluntary += step->to.left > TASK_PREEMPTED;
	totals->involuntary += step->to.left == TASK_RUNNABLE || step->to.left == TASK_PREEMPTED;
}

/* A delay counts whole, where it ends. */
static inline void totals_take(struct totals *totals, const struct step *step, int64_t ns)
{
	totals_count(totals, step, ns);
	if (step_ends_delay(step))
		histogram_add(&totals->delays, step_duration(step));
}

void totals_add(struct totals *sum, const struct totals *part);
/* Leaves them empty. */
void totals_cleanup(struct totals *totals);

/* The time that threads ran on a CPU. */
struct cpu_totals {
	int64_t scope_ns, outside_ns;
};

/* `cpus` is by number. `ns` is as above, and `in_scope` is about the step's thread. */
static inline void cpu_totals_take(struct cpu_totals *cpus, const struct step *step, int64_t ns,
				   bool in_scope)
{
	if (step->from.state != STATE_RUNNING)
		return;
	if (in_scope)
		cpus[step->from.cpu].scope_ns += ns;
	else
		cpus[step->from.cpu].outside_ns += ns;
}
