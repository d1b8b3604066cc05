/*
 * Follows the processes that a recording is about, and notes what tracepoints lack: who is in the
 * scope, arguments, exit statuses, and the cgroup's throttling.
 */
#pragma once

#include "collector/os/lock.h"
#include "collector/tasks/connector.h"
#include "collector/tasks/exec_listeners.h"
#include "collector/tasks/task_scan.h"
#include "collector/tasks/throttle_watch.h"
#include "common/base/idmap.h"

enum argv_policy {
	ARGV_NONE,
	ARGV_OF_COMMAND, /* and of its descendants */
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
	struct connector connector;
	struct exec_listeners *listeners;
	pthread_mutex_t lock; /* the listeners share what follows, and the reading of the sockets */
	struct note_buffer pending_notes; /* on its way to `notes` */
	bool has_lost_events;
	char *cgroup;
	struct idmap members; /* pids; one leaves when a stranger's child gets it */
	pid_t command_pid;
	struct throttle_watch throttle;
	struct buffer text;
};

/* Checks that the scope exists. A process that this one forks from now on is the command. */
int scope_init(struct scope *scope, const struct scope_settings *settings,
	       struct note_buffer *notes, struct error *err);
/* Accepts a zeroed scope. */
void scope_cleanup(struct scope *scope);

/* Finds the members among the processes that exist, and notes them as for a start. */
void scope_note_members(struct scope *scope, const struct task_scan *tasks,
			struct note_buffer *start_notes);
/* Takes what the connector has. */
void scope_read_connector(struct scope *scope);
/* Reads what has to be polled. */
void scope_sample(struct scope *scope);
/* In case the connector missed its fork. */
void scope_note_command(struct scope *scope, pid_t pid, int64_t ts);
/* Says that a process is percept's own, unless the scope has it. */
void scope_note_self(struct scope *scope, pid_t pid);
void scope_list_members(struct scope *scope, pid_list *out);
