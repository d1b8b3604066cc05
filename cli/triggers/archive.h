/* The files that triggers keep beside NAME.dat: NAME-YYYYmmdd-HHMMSS.dat, and NAME.log. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "common/base/error.h"

struct archive {
	char *stem; /* the recording's absolute path, without ".dat" */
	int64_t max_files, max_bytes;
	bool echoes; /* the log's lines go to stderr too */
};

/* Sets the stem, and makes sure that the log can be written. */
int archive_open(struct archive *archive, const char *recording, struct error *err);
void archive_cleanup(struct archive *archive);

/* A path that is not taken, for a snapshot of that time. The caller frees it. */
char *archive_new_path(const struct archive *archive, time_t when);
/* Removes the oldest snapshots, with their caches, until the rest are in the limits. */
void archive_prune(const struct archive *archive, const char *spared);
/* Adds the time and one line of untrusted text. The log is opened each time, so it can be rotated.
 */
PRINTF_LIKE(2) void archive_log(const struct archive *archive, const char *format, ...);
