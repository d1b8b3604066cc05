/*
 * The watcher is the process that tests the triggers. It is an ordinary client of the session, with
 * the invoking user's rights, so the collector decodes nothing.
 */
#pragma once

#include "cli/triggers/triggers.h"
#include "collector/recorder.h"

/* A zeroed watcher is not running. */
struct watcher {
	pid_t pid;
	int socket; /* a byte arms it, and shutting our side asks for the last look */
};

/*
 * Call it before any thread is started. It does nothing if there are no triggers. With `echoes`,
 * the log's lines go to stderr too.
 */
int watcher_start(struct watcher *watcher, const struct triggers *triggers,
		  const struct settings *settings, bool echoes, struct error *err);
/* Tells it that the session is live. */
void watcher_arm(const struct watcher *watcher);
/* Stops tracing, and lets it test the last moments. Call it before recorder_finish(). */
void watcher_finish(struct watcher *watcher, struct recorder *recorder, const char *reason);
/* Ends it, and zeroes it. */
void watcher_cleanup(struct watcher *watcher);
