/*
 * One recording, from start to finish. Its work is done by threads of its own, so the caller's
 * thread keeps its priority and affinity, and can pass them on to a command.
 *
 * Block SIGXFSZ and SIGPIPE first, so that a failed write is reported and does not kill the
 * process.
 */
#pragma once

#include "collector/control/session.h"
#include "collector/settings.h"
#include "collector/stop_reason.h"

struct recorder;

/* Returns when recording is live. Call it before any thread is started. Borrows the settings. */
int recorder_start(const struct settings *settings, struct recorder **out, struct error *err);
/* A recording that was not finished is thrown away. */
void recorder_free(struct recorder *recorder);
DEFINE_AUTO(recorder)

/* Moves an earlier recording to FILE.old: call it once it is sure that this one is wanted. */
void recorder_commit(struct recorder *recorder);
/* Notes that the command has been asked to end. */
void recorder_note_interruption(struct recorder *recorder);
/* The layout of the pages that the tap is given. Valid until recorder_finish(). */
const struct tracefile_header *recorder_header(const struct recorder *recorder);
/* The instance's trace_marker, or -1 where tracefs is closed. */
int recorder_marker(const struct recorder *recorder);
/* The path of the session's socket. */
const char *recorder_socket(const struct recorder *recorder);
/* For the child that becomes the command, just before its exec. */
void recorder_admit_self(const struct recorder *recorder);
/* Notes that the command was forked by `ts`, in case its own marker is lost. */
void recorder_note_command(struct recorder *recorder, pid_t pid, int64_t ts);
/* Notes how the command has ended, as wait() gives it. */
void recorder_note_status(struct recorder *recorder, int status);
/* Becomes readable when recording has stopped at a limit or on request. */
int recorder_ended(const struct recorder *recorder);

/* Stops tracing, for `reason` unless it has stopped already. */
void recorder_stop(struct recorder *recorder, const char *reason);
/* After that, still answers requests for snapshots, until the socket `until_fd` is hung up. */
void recorder_serve_snapshots(struct recorder *recorder, int until_fd);
/*
 * Stops, for `reason` unless it has stopped already; finishes the file; and leaves tracefs as it
 * was. outcome->rc tells of a failure. With `is_unattended`, a later `percept stop` is told too.
 */
void recorder_finish(struct recorder *recorder, const char *reason, bool is_unattended,
		     struct session_state *outcome);
/*
 * After recorder_finish(): a descriptor from which to read the recording. The recorder closes it.
 */
int recorder_spool(const struct recorder *recorder);
