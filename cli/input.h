/* Turns a FILE operand into a store: a database as it is, anything else through its cache. */
#pragma once

#include "analyzer/store/store.h"
#include "common/base/outfile.h"

/*
 * Opens FILE to read it: "-" is stdin, and FILE.part stands in for a recording that was never
 * finished. Yields the descriptor. *name is the file that was opened; the caller frees it.
 */
int input_open_file(const char *path, char **name, struct error *err);
/* Refuses an output that would replace the input. */
int input_protect(const char *path, const char *output, struct error *err);
bool input_is_database(int fd);

/* Adds the trace at `fd` to the store, with a progress bar. */
int input_load(struct store *store, int fd, const char *name, struct error *err);

/* With `use_cache`, FILE.db is used or made. */
int input_open(const char *path, bool use_cache, struct store **out, struct error *err);

/* What a cache of the file, as it is now, is marked with; NULL for a pipe. The caller frees it. */
char *input_cache_key(int fd);
/* Puts a finished database in place, no more readable than the file at `source_fd` (-1: private).
 */
int input_commit_database(struct outfile *file, int source_fd, struct error *err);
