/* What is going on when a recording starts: the threads that exist, and what each CPU runs. */
#pragma once

#include "collector/os/sysfile.h"
#include "collector/spool/note_buffer.h"

struct census_process {
	pid_t pid, parent_pid;
	bool is_kernel;
};

struct census {
	ARRAY(struct census_process) processes;
	struct buffer names; /* lines of "TID NAME" */
};

/* Notes every thread. Tracing must be on, so that events tell of any change after the reading. */
void census_take(struct census *census, struct note_buffer *notes);
void census_cleanup(struct census *census);
/* Makes each of the CPUs write an event, which shows what it was running. */
void census_call_roll(const struct cpulist *cpus);
