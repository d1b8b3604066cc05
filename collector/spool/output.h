/*
 * A recording's files. It grows as FILE.part, the spool, which is locked while its collector lives.
 * It is then finished as FILE, and an earlier FILE is kept as FILE.old. Under sudo, every file is
 * made, renamed and parsed as the invoking user.
 */
#pragma once

#include "common/base/invoker.h"
#include "common/tracefile/writer.h"

/* A zeroed output was never opened. */
struct output {
	const struct invoker *invoker;
	char *path; /* absolute; NULL for a stream, or for nothing */
	char *part;
	int stream; /* where the finished recording goes if there is no path, or -1 */
	int spool;
	int reserve; /* disk space that is set aside for the end notes */
};

/*
 * `path` may be "-" or a pipe, which is opened by stream_open(); with NULL the recording is not
 * kept. Borrows the invoker.
 */
int output_open(struct output *output, const char *path, const struct invoker *invoker,
		struct error *err);
void output_cleanup(struct output *output);
/* Moves an earlier FILE out of the way, once it is sure that there will be a new one. */
void output_keep_old(struct output *output);
/* Removes FILE.part, if that is still the spool. */
void output_discard(struct output *output);
void output_release_reserve(struct output *output);

/* An empty file that can take the place of the spool. Yields its descriptor. */
int output_new_spool(struct output *output, struct error *err);
/* Takes `fd` as the spool, or with `is_good` false, throws it away. */
void output_adopt_spool(struct output *output, int fd, bool is_good);
/* Takes `fd`, which has no name, as the spool. FILE.part is removed, to make room for FILE. */
void output_adopt_unnamed(struct output *output, int fd);

/*
 * Writes the finished recording, and removes the spool unless it was damaged. After a failure, the
 * remedy says where the recording is: in FILE.part, or if that is gone, in a temporary folder.
 */
int output_finish(struct output *output, struct tracefile_finished *result, struct error *err);

/* Removes a dead collector's FILE.part, and any new spool that it had begun. */
void output_remove_part(const char *part);
/* Yields the descriptor of an unnamed file in the folder of `path`, or for NULL in TMPDIR. */
int output_scratch(const char *path, struct error *err);
/* Finishes any spool as `path`. An earlier file becomes FILE.old. */
int output_finish_as(const struct invoker *invoker, int spool, const char *path,
		     struct tracefile_finished *result, struct error *err);
