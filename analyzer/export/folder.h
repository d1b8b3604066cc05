/* An export that is a folder of files. None of them appears until all have been written. */
#pragma once

#include "common/base/array.h"
#include "common/base/outfile.h"

/* Set `path`, which is borrowed, and zero the rest. */
struct folder {
	const char *path;
	ARRAY(struct outfile *) files;
	bool is_new; /* it was made here, and has not been committed */
};

/*
 * Begins NAME.EXTENSION, whose stream the folder owns. It first makes the folder, for its owner
 * alone, unless it is there.
 */
int folder_add(struct folder *folder, const char *name, const char *extension, FILE **out,
	       struct error *err);
/* Reports any write error, and otherwise puts all the files in place. */
int folder_commit(struct folder *folder, struct error *err);
/* Without a commit, a folder that was there is left as it was, and a new one is removed. */
void folder_cleanup(struct folder *folder);
