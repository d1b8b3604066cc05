/*
 * The kernel's proc connector: forks, execs, and exits with their status. An exec must be heard at
 * once, while the process's arguments can still be read. The rest can wait, and waking for it would
 * disturb the workload, so execs have sockets of their own.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The kernel offers every fork and exit to every socket, so a larger machine gets only one. */
#define CONNECTOR_MAX_EXEC_SOCKETS 16

struct connector {
	int exec_fds[CONNECTOR_MAX_EXEC_SOCKETS]; /* by the CPU of the exec, modulo their count */
	unsigned exec_count;
	int fork_exit_fd;
	bool has_large_buffer; /* `others` can hold what arrives in a tenth of a second */
};

struct process_event {
	enum {
		PROCESS_FORK,
		PROCESS_EXEC,
		PROCESS_EXIT,
		PROCESS_EVENTS_LOST,
	} kind;
	int64_t ts;
	pid_t tid, pid;
	pid_t parent_pid; /* PROCESS_FORK */
	int status;	  /* PROCESS_EXIT */
};

/* False, with no socket open, where the connector is refused or silent. */
bool connector_open(struct connector *connector, bool wants_execs);
void connector_cleanup(struct connector *connector);
/* Takes the next item from one of the sockets. False if none is waiting. */
bool connector_next(int socket, struct process_event *out);
