/* Notes what perf does not tell of the command's processes: arguments, CPUs and exit statuses. */
#pragma once

#include "collector/os/sysfile.h"
#include "collector/spool/note_buffer.h"
#include "collector/tasks/connector.h"
#include "common/base/idmap.h"

struct process_notes {
	struct note_buffer *notes;
	bool wants_arguments, has_warned_of_privilege;
	pid_t command_pid;
	struct connector connector; /* answers an ordinary user from Linux 6.6 on */
	ARRAY(struct process_event) exits;
	struct idmap awaited; /* the tids that have exited, and have no status yet */
	ARRAY(struct new_program {
		pid_t pid;
		int64_t exec_ts;
	})
	programs; /* whose arguments are still to be read */
	struct buffer text;
};

/* Borrows `notes`. */
void process_notes_init(struct process_notes *processes, bool wants_arguments,
			struct note_buffer *notes);
void process_notes_cleanup(struct process_notes *processes);

/* A round of perf's records lies between these two. The second yields whether one is due soon. */
void process_notes_begin_round(struct process_notes *processes);
bool process_notes_end_round(struct process_notes *processes);

/* The first to exec is the command. */
void process_notes_exec(struct process_notes *processes, pid_t pid, int64_t ts);
void process_notes_exit(struct process_notes *processes, pid_t pid, pid_t tid);
/* Warns that a program is hidden from this user. */
void process_notes_warn_of_privilege(struct process_notes *processes, const char *program);

/* Whether /proc has this process's own pid namespace, as perf's records do. */
bool process_notes_can_use_proc(void);
