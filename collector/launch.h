/* Starts the command that is to be recorded, as it would have started without percept. */
#pragma once

#include <signal.h>
#include <sys/resource.h>

#include "collector/recorder.h"

/* With --spans, this variable holds the number of a descriptor for the trace marker. */
#define SPANS_VARIABLE "PERCEPT_SPANS_FD"

struct launch {
	/* What percept inherited, and restores for the command. */
	sigset_t signal_mask;
	struct sigaction on_child;
	struct rlimit descriptors;

	bool stdout_to_stderr, gives_spans;
};

/* Call it before percept changes any of what it saves. */
void launch_init(struct launch *launch);
/*
 * Yields the command's pid once it has been executed. -ENOENT: it was not found. -ENOEXEC: it
 * cannot be run.
 */
pid_t launch_command(const struct launch *launch, const struct settings *settings,
		     struct recorder *recorder, struct error *err);
