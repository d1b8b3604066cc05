/*
 * The kernel's proc connector reports forks, execs, and exits with their status. An exec must be
 * read at once, while the process's arguments still exist. Forks and exits can wait, and waking for
 * each would disturb the workload. So execs have sockets of their own.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/*
 * Every socket adds to the cost of each fork and exit, so a machine with more CPUs than this gets
 * one exec socket for all of them.
 */
#define CONNECTOR_MAX_EXEC_SOCKETS 16

struct connector {
	int exec_fds[CONNECTOR_MAX_EXEC_SOCKETS]; /* by the CPU of the exec, modulo their count */
	unsigned exec_count;
	int fork_exit_fd;
	bool has_large_buffer; /* fork_exit_fd can hold a tenth of a second of events */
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
/* From now on, other processes' execs wake nobody. */
void connector_keep_to_execs_of(const struct connector *connector, pid_t pid);
void connector_cleanup(struct connector *connector);
/* Reads the next event from one of the sockets. False if none is waiting. */
bool connector_next(int socket, struct process_event *out);
