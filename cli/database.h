/* Opens and creates stores that have all of percept's derived tables. */
#pragma once

#include "analyzer/store/store.h"

/* As store_open() and store_create(). */
int database_open(const char *path, struct store **out, struct error *err);
int database_create(const struct outfile *file, struct store **out, struct error *err);
/* As store_commit(). It is no more readable than the file at `source_fd`; with -1, it is private.
 */
int database_commit(struct outfile *file, int source_fd, struct error *err);
/* Does the rest of database_open(), for a store from store_open(). */
int database_attach(struct store *store, struct error *err);
