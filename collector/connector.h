/*
 * The kernel's proc connector: forks, execs, and exits with their status. An exec must be heard at
 * once, while the process's arguments can still be read. The rest can wait, and waking for it would
 * disturb the workload, so execs have a socket of their own.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct connector {
	int execs; /* -1 if they are not wanted */
	int others;
	bool is_roomy; /* `others` can hold what arrives in a tenth of a second */
};

struct process_news {
	enum {
		NEWS_FORK,
		NEWS_EXEC,
		NEWS_EXIT,
		NEWS_LOST,
	} kind;
	int64_t ts;
	pid_t tid, pid;
	pid_t parent_pid; /* NEWS_FORK */
	int status;	  /* NEWS_EXIT */
};

/* False, with both sockets -1, where the connector is refused or silent. */
bool connector_open(struct connector *connector, bool wants_execs);
void connector_cleanup(struct connector *connector);
/* Takes the next item from one of the two sockets. False if none is waiting. */
bool connector_next(int socket, struct process_news *out);
