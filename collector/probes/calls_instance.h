/*
 * The second trace instance of a recording, which takes the entries and returns of traced
 * functions. Its pid filter keeps only the scope's calls. It also follows the files that the scope
 * has mapped, so that a reader can name each caller.
 */
#pragma once

#include "collector/probes/address_spaces.h"
#include "collector/tasks/scope.h"
#include "collector/tracefs/drain.h"

struct calls_instance {
	/* The owner sets these, which are all borrowed. */
	const char *main_name; /* of the recording's main instance */
	int64_t buffer_bytes;  /* for each CPU; 0 suits the machine */
	struct scope *scope;
	struct journal *journal;
	int wakeup_fd; /* for drain_start() */

	/* These are NULL until calls_instance_start(). It has succeeded if `drain` is set. */
	struct instance *instance;
	struct drain *drain;
	struct objects *objects;
	struct address_spaces *spaces;
};

/* Makes the instance and turns tracing on. After a failure it may be called again. */
int calls_instance_start(struct calls_instance *calls, struct error *err);
/* Turns tracing off and drains what is pending. Accepts one that was never started. */
void calls_instance_cleanup(struct calls_instance *calls);

/* Adds a note to the scope's pending notes. */
void calls_instance_note(const struct calls_instance *calls, const struct probe_note *probe);
/* Reads the maps of every process in the scope. Call it whenever another file is probed. */
void calls_instance_scan_maps(struct calls_instance *calls);
/* Adds the present members of a --pid or --cgroup scope to the pid filter, if it is started. */
void calls_instance_admit_members(struct calls_instance *calls);
