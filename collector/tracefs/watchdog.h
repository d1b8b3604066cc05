/*
 * A small process that removes a recording's instances and probes when the collector lets go of
 * it, whether by finishing or by dying.
 */
#pragma once

#include <sys/types.h>

#include "common/base/error.h"

/* A zeroed one was never started. */
struct watchdog {
	const char *instance_name;
	pid_t pid;
	int pipe_fd;
};

/* Call it before any thread is started. Borrows the name. */
int watchdog_start(struct watchdog *watchdog, const char *instance_name, struct error *err);
/* Sets the removal going. It takes a tenth of a second, in which other work can be done. */
void watchdog_release(struct watchdog *watchdog);
/* Returns when everything is removed, even if the watchdog has been killed. */
void watchdog_wait(struct watchdog *watchdog);
