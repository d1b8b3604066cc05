/* Turns a FILE operand into a store: a database as it is, anything else through its cache. */
#pragma once

#include "analyzer/store/store.h"

/*
 * Opens FILE to read it: "-" is stdin, and FILE.part stands in for a recording that was never
 * finished. Yields the descriptor. *name is the file that was opened; the caller frees it. A file
 * that stdout leads to is refused.
 */
int input_open_file(const char *path, char **name, struct error *err);
bool input_is_database(int fd);

/* Adds the trace at `fd` to the store, with a progress bar. */
int input_load(struct store *store, int fd, const char *name, struct error *err);

/* Loads the trace at `fd` into a new store in memory, with no progress bar. The caller frees *out
 * in any case. */
int input_open_quietly(int fd, const char *name, struct store **out, struct error *err);
/* With `use_cache`, FILE.db is used or made. */
int input_open(const char *path, bool use_cache, struct store **out, struct error *err);
/* On a terminal, a bar shows how far each slow pass over the timeline is. */
void input_show_passes(struct store *store);
