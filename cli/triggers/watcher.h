/*
 * The watcher is the process that tests the triggers. It is an ordinary client of the session, with
 * the invoking user's rights, so the collector decodes nothing.
 */
#pragma once

#include "cli/triggers/triggers.h"

/* A zeroed watcher is not running. */
struct watcher {
	pid_t pid;
	int pipe; /* a byte arms it, and the end of the pipe ends it */
};

/*
 * Call it before any thread is started. It does nothing if there are no triggers. With `echoes`,
 * the log's lines go to stderr too.
 */
int watcher_start(struct watcher *watcher, const struct triggers *triggers,
		  const struct settings *settings, bool echoes, struct error *err);
/* Tells it that the session is live. */
void watcher_arm(const struct watcher *watcher);
/* Waits for it to finish any snapshot that it has in hand, and zeroes it. */
void watcher_cleanup(struct watcher *watcher);
