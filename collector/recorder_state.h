/*
 * The state that a recorder's files share. Each file calls only those below it:
 *
 *	recorder
 *	recorder_rootless
 *	recorder_setup, recorder_loop
 *	recorder_requests
 *	checkpoint, mirror, segment
 *	recorder_state
 *
 * While the loop's thread runs, other threads may change only the atomic fields.
 */
#pragma once

#include <stdatomic.h>

#include "collector/control/session.h"
#include "collector/counter_watch.h"
#include "collector/memory_watch.h"
#include "collector/os/wakeup_fd.h"
#include "collector/probes/probes.h"
#include "collector/rootless/rootless.h"
#include "collector/samples/sampler.h"
#include "collector/settings.h"
#include "collector/spool/output.h"
#include "collector/stop_reason.h"
#include "collector/tasks/cgroup_watch.h"
#include "collector/tracefs/drain.h"
#include "collector/tracefs/watchdog.h"

struct recorder {
	const struct settings *settings;
	char *instance_name;
	struct session session;
	struct output output;
	struct watchdog watchdog;
	struct note_buffer notes; /* not yet in the journal */
	struct scope scope;
	struct cgroup_watch cgroups;
	struct instance *instance;
	struct journal *journal;
	struct drain *drain;
	struct probes *probes;
	struct sampler *sampler; /* or NULL */
	/* If not NULL, there is no instance, drain or probes, and the scope is left zeroed. */
	struct rootless *rootless;
	struct cpulist online;
	struct counter_watch counters;
	struct memory_watch memory;

	int wakeup_fd;	    /* wakes the loop */
	int ended_fd;	    /* signalled by the loop as it returns */
	int until_exit_fd;  /* a pidfd for --until-exit, or -1 */
	int stop_client_fd; /* the connection of a `percept stop` that is waiting, or -1 */

	pthread_t loop_thread;
	bool has_loop_thread, is_finished, has_warned_of_mirror;
	_Atomic(const char *) stop_reason;
	_Atomic bool was_interrupted;
	_Atomic pid_t command_pid; /* from recorder_note_command(); 0 once it is noted */
	_Atomic int64_t command_ts;
	_Atomic int command_status;
	_Atomic bool has_command_status;
	int64_t start_ts, checkpoint_ts;
	int64_t end_ts; /* 0 until tracing has stopped */
	struct session_state state;
};

/* Tells the loop to stop. Any thread may call it, and the first reason given is kept. */
void recorder_request_stop(struct recorder *recorder, const char *reason);
/* The totals so far. */
struct instance_counts recorder_count(const struct recorder *recorder);
/* Brings the counts in recorder->state up to date. */
void recorder_update_counts(struct recorder *recorder);
/* Calls thread_rescue() for every drain thread and exec listener. */
void recorder_rescue_threads(struct recorder *recorder);
/* Moves all pending notes, the scope's too, into the journal. */
void recorder_write_notes(struct recorder *recorder);
/* Adds to `end_notes` that a recording ends at `ts`, and why. */
void recorder_note_end(const struct recorder *recorder, int64_t ts, const char *reason,
		       struct note_buffer *end_notes);
