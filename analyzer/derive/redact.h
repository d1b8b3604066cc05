/* Hides names and arguments from a store's queries, for an output that will be passed on. */
#pragma once

#include "analyzer/store/store.h"

/*
 * From here on, queries see no names or arguments of those kinds, even within findings. Call it
 * once, after setting the focus. The database is not changed.
 */
int redact(struct store *store, bool hides_outsiders, bool hides_arguments, struct error *err);
