/*
 * The unwinder is a process that turns stacks into records of samples
 * (collector/samples/messages.h). It parses the workload's files, so it has no privilege, and
 * nothing but samples depends on it.
 */
#pragma once

#include "common/base/invoker.h"

struct unwinder_user {
	struct invoker user; /* whom it becomes, if it starts as root */
	bool may_read_all;   /* the workload is root's own command, whose debug files are root's */
};

/*
 * Forks it, so call this before any thread is started. Yields its pid, with our end of its socket
 * in *socket, or a negative errno. It exits when that is closed.
 */
pid_t unwinder_start(const struct unwinder_user *user, int *socket);
