/*
 * What ran on each CPU, where sched_switch does not tell it all. It may not have been recorded;
 * then perf's own switch records stand in for it. Or perf may have followed only some tasks; then
 * a CPU's time is unknown from the moment that one of them leaves it until one comes back. That
 * is told as a switch to idle, and later a switch from an unknown task, which makes a gap of it.
 */
#pragma once

#include "analyzer/ingest/perf/tasks.h"
#include "common/base/cpulist.h"

/* Set the first three, and zero the rest. */
struct perfdata_switches {
	struct perfdata_tasks *tasks;
	bool has_tracepoint, has_records;

	int32_t current[MAX_CPUS]; /* the task on each CPU; 0 or less if idle or not known */
	int64_t count;		   /* of those that were made from perf's own records */
	bool hides_tasks;	   /* tasks outside perf's container look like the idle task */
};

/* Takes a switch record or an exit record. */
void perfdata_switches_take(struct perfdata_switches *switches,
			    const struct perfdata_record *record);
/* Says that what has run on that CPU since its last event is not known. */
void perfdata_switches_forget(struct perfdata_switches *switches, int32_t cpu);
/* Where perf followed tasks, takes out of a tracepoint's event what it says of any other. */
void perfdata_switches_confine(struct perfdata_switches *switches, struct event *event);
