/*
 * Notes the scope's processes from inside a pid namespace, under the host's ids. A thread's is
 * learnt at its first switch, so one that never runs stays unknown.
 */
#pragma once

#include "collector/spool/note_buffer.h"
#include "collector/tasks/id_probe.h"
#include "common/base/array.h"
#include "common/base/idmap.h"

struct awaited_thread {
	struct id_probe probe;
	struct note task; /* a NOTE_TASK with local ids, whose bytes it owns */
	char *arguments;  /* its process's, or NULL */
	size_t arguments_size;
};

/* A zeroed one awaits nothing. */
struct pid_bridge {
	ARRAY(struct awaited_thread) threads;
	struct idmap awaited;	/* their local tids */
	struct idmap host_pids; /* by local pid */
	bool has_warned;
	ARRAY(struct id_probe) exec_probes;
};

void pid_bridge_cleanup(struct pid_bridge *bridge);

/* Awaits each thread of a member of the scope. `arguments` may be empty. */
void pid_bridge_add_member(struct pid_bridge *bridge, pid_t pid, struct slice arguments,
			   struct note_buffer *notes);
/* Notes the threads that have run since the last call, and that they are in the scope. */
void pid_bridge_note_members(struct pid_bridge *bridge, struct note_buffer *notes);

/*
 * Follows the execs of the caller's future descendants. Yields a descriptor that is readable after
 * each, and that the caller closes; or -1.
 */
int pid_bridge_follow_execs(struct pid_bridge *bridge);
/* False if no exec is waiting. */
bool pid_bridge_next_exec(struct pid_bridge *bridge, struct id_sample *out);
