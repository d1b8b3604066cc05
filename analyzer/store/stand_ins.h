/*
 * Filling a lazy table of millions of rows costs far more than computing them once. So for one
 * statement, temporary virtual tables may stand in for the views over it. SQLite builds no index on
 * a virtual table, though: a statement that would scan one again and again gets the real rows. So
 * does one that cannot narrow its scan, once those are there.
 */
#pragma once

#include "analyzer/store/internal.h"

/* A bit for each of the store's stand-ins. */
typedef uint32_t stand_in_set;

/* Creates those that pay for the statement, which must then be prepared again. */
int stand_ins_create(struct store *store, sqlite3_stmt *statement, stand_in_set *out,
		     struct error *err);
void stand_ins_drop(struct store *store, stand_in_set set);
