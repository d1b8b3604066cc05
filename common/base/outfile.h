/*
 * An output that appears whole or not at all. It is written with no name in its path's folder, with
 * mode 0600, and is named when it is complete, so that not even SIGKILL leaves half of one. Where
 * the file system has no unnamed files, as NFS has none, it is PATH.XXXXXX meanwhile.
 *
 * A symlink at the path is replaced, never followed. The path "-" is stdout; a pipe or a device is
 * written directly.
 */
#pragma once

#include <stdio.h>

#include "common/base/cleanup.h"
#include "common/base/error.h"

struct outfile {
	FILE *stream; /* with `temporary`, its descriptor can be read too */
	char *path;
	char *temporary; /* leads to the unfinished file; NULL when the stream is the output itself
			  */
	bool is_unnamed;
};

/* Whether the path would be written directly. */
bool outfile_is_stream(const char *path);
int outfile_open(const char *path, struct outfile **out, struct error *err);
/* Reports any write error that the stream has met. */
int outfile_flush(struct outfile *file, struct error *err);
/* Flushes, closes the stream, and puts the file in place. */
int outfile_commit(struct outfile *file, struct error *err);
/* Removes the file unless it was committed. So does a fatal signal or exit(). */
void outfile_free(struct outfile *file);
DEFINE_AUTO(outfile)
