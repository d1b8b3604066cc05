/* What the parts of a recorder share. While the keeper thread runs, all but the atomics is its. */
#pragma once

#include <stdatomic.h>

#include "collector/probes/probes.h"
#include "collector/recorder.h"
#include "collector/spool/output.h"
#include "collector/tracefs/drain.h"
#include "collector/tracefs/watchdog.h"

struct recorder {
	const struct settings *settings;
	char *instance_name;
	struct session session;
	struct output output;
	struct watchdog watchdog;
	struct note_buffer notes;
	struct scope scope;
	struct instance *instance;
	struct journal *journal;
	struct drain *drain;
	struct probes *probes;
	struct cpulist online;
	int wakeup_fd, ended_fd; /* for the keeper, and from it */
	int until_exit_fd;	 /* a pidfd for --until-exit, or -1 */

	pthread_t loop_thread;
	bool has_loop_thread, is_finished;
	_Atomic(const char *) stop_reason;
	_Atomic pid_t command_pid;
	_Atomic int64_t command_ts;
	int64_t start_ts, checkpoint_ts;
	struct session_state state;
	int stop_client_fd; /* the connection of a `percept stop` that is waiting, or -1 */
};

/* opening.c: from an empty instance to a live recording. */
int recorder_setup_run(struct recorder *recorder, struct error *err);
/* Notes the state of the machine, and then that a recording can start here. */
void segment_write_start_notes(struct recorder *recorder);

/* keeper.c: the thread that watches over the recording, and ends it. */
void *recorder_loop_run(void *argument);
/* Brings the journal up to the present. Yields the time that it has reached. */
int64_t checkpoint_now(struct recorder *recorder);
/* The first reason given is the one that holds. */
void recorder_request_stop(struct recorder *recorder, const char *reason);
/* Brings recorder->state up to date. */
void recorder_update_counts(struct recorder *recorder);
/* Notes that a recording ends at `ts`, and why. */
void recorder_note_end(const struct recorder *recorder, int64_t ts, const char *reason,
		       struct note_buffer *end_notes);

/* requests.c: answers one caller on the control socket. */
void recorder_requests_serve(struct recorder *recorder);
