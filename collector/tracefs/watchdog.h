/*
 * A small process that removes a recording's instances and probes. It waits for the collector to
 * close a pipe, which happens when the collector finishes and also when it dies.
 */
#pragma once

#include <sys/types.h>

#include "common/base/error.h"

/* A zeroed watchdog was never started. */
struct watchdog {
	const char *instance_name;
	pid_t pid;
	int pipe_fd;
};

/* Call it before any thread is started. Borrows the name. */
int watchdog_start(struct watchdog *watchdog, const char *instance_name, struct error *err);
/* Starts the removal. That takes a tenth of a second, in which the caller can do other work. */
void watchdog_release(struct watchdog *watchdog);
/*
 * Returns when everything is removed, even if the watchdog has been killed. An instance that
 * another process holds open is only turned off by then, and is removed when that process lets go.
 */
void watchdog_wait(struct watchdog *watchdog);
