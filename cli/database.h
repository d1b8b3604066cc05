/* Opens and creates stores that have all of percept's derived tables. */
#pragma once

#include "analyzer/store/store.h"

/* As store_open() and store_create(). */
int database_open(const char *path, struct store **out, struct error *err);
int database_create(const char *path, struct store **out, struct error *err);
/* Does the rest of database_open(), for a store from store_open(). */
int database_attach(struct store *store, struct error *err);
