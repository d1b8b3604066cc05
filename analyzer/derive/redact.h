/* Hides names and arguments from a store's queries, for an output that will be passed on. */
#pragma once

#include "analyzer/store/store.h"

/*
 * Later queries, and the findings, no longer see the names of processes outside the scope, or the
 * arguments of processes and calls together with paths and addresses, or either. Call it once,
 * after setting the focus. The database is not changed.
 */
int redact(struct store *store, bool hides_outsiders, bool hides_arguments, struct error *err);
