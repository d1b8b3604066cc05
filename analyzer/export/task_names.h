/* The tid, pid and name of each utid, and a recording's identity, for the exports. */
#pragma once

#include "analyzer/derive/focus.h"

/* The columns of schema/exports/tasks.sql. */
enum {
	TASKS_TS,
	TASKS_UTID,
	TASKS_IS_MAIN,
	TASKS_PARENT_PID,
	TASKS_COMMAND
};

struct task_name {
	int32_t tid, pid; /* where the pid is not known, it is the tid */
	char *name;
};

struct task_names {
	struct task_name *tasks; /* by utid; that of 0 is idle */
	uint32_t count;
};

/* `names` must be zeroed. Clean it up even if this fails. */
int task_names_read(struct task_names *names, struct store *store, struct error *err);
void task_names_cleanup(struct task_names *names);

/* A number that is the same each time a recording is exported, and differs between recordings. */
int recording_key(struct store *store, int64_t recording_id, uint64_t *key, struct error *err);
/* A hash under which no two values collide. */
uint64_t mix_bits(uint64_t value);
