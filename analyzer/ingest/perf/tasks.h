/*
 * Tasks' names, births, execs and exits, from the records that perf keeps beside its samples; and
 * the scope, which is the command that perf ran or the processes that it was given.
 */
#pragma once

#include "analyzer/ingest/perf/chains.h"
#include "analyzer/ingest/perf/output.h"
#include "analyzer/ingest/perf/pid_space.h"

#define PERF_NAME_BYTES 16

struct perfdata_task {
	int32_t tid, pid, parent_pid;
	char name[PERF_NAME_BYTES];
	bool is_introduced; /* an event has told its process and its parent */
	bool is_in_exec, has_exited;
	bool is_woken; /* since its last switch */
};

/* Set the first four, which are borrowed, and zero the rest. */
struct perfdata_tasks {
	const struct perfdata_header *header;
	const struct pid_space *pids;
	struct perfdata_chains *chains; /* NULL if no samples have stacks */
	struct perfdata_output *output;

	ARRAY(struct perfdata_task) list;
	struct idmap by_tid;
	int32_t command_pid; /* in perf's numbers: the child that is about to exec the command */
	bool awaits_command; /* perf is known to have forked one, and its exec has not been seen */
	bool has_command, has_exec_events, has_exit_events, has_mappings;
};

void perfdata_tasks_cleanup(struct perfdata_tasks *tasks);
/* Call it once the header is whole. */
void perfdata_tasks_prepare(struct perfdata_tasks *tasks);
/* Takes a record of a name, a fork, an exit or a mapping. It ignores any other. */
void perfdata_tasks_take(struct perfdata_tasks *tasks, const struct perfdata_record *record);
/* Lists the record's task. One that was born while perf was starting has no record of its own. */
void perfdata_tasks_notice(struct perfdata_tasks *tasks, const struct perfdata_record *record);
/* Call it after each event of a switch or a tracepoint, to add what is known of its tasks. */
void perfdata_tasks_annotate(struct perfdata_tasks *tasks, const struct event *event);

/* NULL for a task that perf has not reported. Valid until the next record is taken. */
static inline struct perfdata_task *perfdata_tasks_find(const struct perfdata_tasks *tasks,
							int32_t tid)
{
	uint32_t number = idmap_get(&tasks->by_tid, (uint32_t)tid);

	return number ? &tasks->list.items[number - 1] : NULL;
}
