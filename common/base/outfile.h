/*
 * An output that appears whole or not at all: it is written under a temporary name beside its
 * path, with mode 0600, and renamed when it is complete. A symlink at the path is replaced, never
 * followed. The path "-" is stdout; a pipe or a device is written directly.
 */
#pragma once

#include <stdio.h>

#include "common/base/cleanup.h"
#include "common/base/error.h"

struct outfile {
	FILE *stream;
	char *path;
	char *temporary; /* NULL when the stream is the output itself */
};

/* Whether the path would be written directly. */
bool outfile_is_stream(const char *path);
int outfile_open(const char *path, struct outfile **out, struct error *err);
/* Flushes, reports any write error that the stream has met, and puts the file in place. */
int outfile_commit(struct outfile *file, struct error *err);
/* Removes the temporary file unless it was committed. So does a fatal signal or exit(). */
void outfile_free(struct outfile *file);
DEFINE_AUTO(outfile)
