/*
 * Follows the processes that a recording is about, and notes what tracepoints lack: who is in the
 * scope, arguments, exit statuses, and the cgroup's throttling.
 */
#pragma once

#include "collector/os/lock.h"
#include "collector/tasks/connector.h"
#include "collector/tasks/exec_listeners.h"
#include "collector/tasks/pid_bridge.h"
#include "collector/tasks/task_scan.h"
#include "collector/tasks/throttle_watch.h"
#include "common/base/idmap.h"

enum argv_policy {
	ARGV_NONE,
	ARGV_OF_COMMAND, /* the command and its descendants */
	ARGV_OF_ALL,
};

/* With no command, pids or cgroup, the scope is the whole machine. */
struct scope_settings {
	char **command; /* the recording process will fork it */
	pid_list pids;
	const char *cgroup;
	enum argv_policy argv;
};

static inline bool scope_is_whole_machine(const struct scope_settings *settings)
{
	return !settings->command && !settings->pids.count && !settings->cgroup;
}

struct scope {
	const struct scope_settings *settings;
	struct note_buffer *notes;
	bool has_global_pids;
	bool is_bridged; /* it is in a pid namespace, where `bridge` works */
	struct connector connector;
	struct exec_listeners *listeners;
	pthread_mutex_t lock;		  /* guards the fields below, and reading the connector */
	struct note_buffer pending_notes; /* not yet moved to `notes` */
	bool has_lost_events;
	char *cgroup;
	struct cpulist allowed; /* where the scope's threads may run */
	bool has_cpuset;	/* the cgroup's own */
	struct idmap members;	/* pids; one is dropped when an outside process reuses it */
	bool follows_admissions;
	pid_list admitted; /* not yet taken */
	pid_t command_pid;
	struct throttle_watch throttle;
	struct pid_bridge bridge;
	int bridged_execs_fd; /* 0 for none */
	struct buffer text;
};

/* Checks that the scope exists. A process that this one forks from now on is the command. */
int scope_init(struct scope *scope, const struct scope_settings *settings,
	       struct note_buffer *notes, struct error *err);
/* Accepts a zeroed scope. */
void scope_cleanup(struct scope *scope);

/* Finds the members among the scanned processes, and notes their roles and arguments. */
void scope_note_members(struct scope *scope, const struct task_scan *tasks,
			struct note_buffer *start_notes);
/* Handles the forks, execs and exits that are waiting, and moves all pending notes to `notes`. */
void scope_read_connector(struct scope *scope);
/* Does the same, and then polls the cgroup for new members and for its throttling. */
void scope_sample(struct scope *scope);
/* Notes the command's pid, in case the connector has missed its fork. */
void scope_note_command(struct scope *scope, pid_t pid, int64_t ts);
/* Notes that a process is percept's own. Only a recording of the whole machine needs that. */
void scope_note_self(struct scope *scope, pid_t pid);
void scope_list_members(struct scope *scope, pid_list *out);
/* From now on, the processes that are found in the cgroup are kept for scope_take_admitted(). */
void scope_follow_admissions(struct scope *scope);
/* Appends those found since the last call. */
void scope_take_admitted(struct scope *scope, pid_list *out);
