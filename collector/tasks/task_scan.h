/* Reads from /proc the threads that exist when a recording, or a segment of one, starts. */
#pragma once

#include "collector/os/sysfile.h"
#include "collector/spool/note_buffer.h"

struct scanned_process {
	pid_t pid, parent_pid;
	bool is_kernel;
};

struct task_scan {
	ARRAY(struct scanned_process) processes;
	struct buffer names; /* lines of "TID NAME" */
};

/* Notes every thread. Tracing must be on, so that events tell of any change after the reading. */
void task_scan_read(struct task_scan *tasks, struct note_buffer *notes);
/* The same for the threads of one process. */
void task_scan_read_process(struct task_scan *tasks, pid_t pid, struct note_buffer *notes);
/* Lists the processes alone, for a pid namespace, where their ids are not those of events. */
void task_scan_read_ids(struct task_scan *tasks);
void task_scan_cleanup(struct task_scan *tasks);
