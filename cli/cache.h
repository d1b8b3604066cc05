/*
 * A trace's cache: FILE.db, or a file in TMPDIR where that cannot be made. Any number of processes
 * may ask for it at once. One of them loads it, and the others wait for that.
 */
#pragma once

#include "analyzer/ingest/source.h"
#include "analyzer/store/store.h"

/* Adds the trace to the store. */
typedef int cache_loader(struct store *store, struct source *source, const char *name,
			 struct error *err);

/*
 * 1: *out holds the trace that is open at `fd`, even if `name` is another file's by now. 0: it can
 * have no cache, and `fd` is at its start.
 */
int cache_open(int fd, const char *name, cache_loader *load, struct store **out, struct error *err);

/* What a cache of the file, as it is now, is marked with; NULL for a pipe. The caller frees it. */
char *cache_key(int fd);
