/*
 * A collector's output that is a pipe or a device. The collector blocks the signals that end it, so
 * every wait for a reader has to heed them by itself.
 */
#pragma once

#include <stdio.h>

#include "common/base/error.h"

/*
 * Yields a descriptor for the path, or for "-" one for stdout. While a FIFO has no reader, INT,
 * TERM, HUP and QUIT have their usual effect: so call it before there is anything to clean up.
 */
int stream_open(const char *path, struct error *err);
/* Waits until `fd` can be written. -EINTR: its reader has stalled, and such a signal is pending. */
int stream_wait(int fd, struct error *err);

/* The first failure of a FILE from stream_stdout(). It writes nothing after that. */
struct stream_failure {
	int rc;
	struct error err;
};

/* A FILE for stdout that waits with stream_wait(). Borrows `failure`, which starts zeroed. */
FILE *stream_stdout(struct stream_failure *failure);
