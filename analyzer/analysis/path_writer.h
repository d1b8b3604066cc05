/* Takes the critical path's steps, the last first, and fills the tables of schema/derived/path.sql.
 */
#pragma once

#include "analyzer/derive/focus.h"
#include "analyzer/timeline/walk.h"

struct path_writer;

/* Borrows the store and the focus. */
struct path_writer *path_writer_new(struct store *store, const struct focus *focus,
				    int64_t length_ns);
void path_writer_free(struct path_writer *writer);
DEFINE_AUTO(path_writer)

/* The stretch's thread, state and source hold from `ts` for `dur`. */
void path_writer_add(struct path_writer *writer, const struct change *stretch, int64_t ts,
		     int64_t dur);
/* How many steps have been added. */
int64_t path_writer_count(const struct path_writer *writer);
/* Changes the state of a step, numbered from 1, to another of the same kind. */
void path_writer_correct(struct path_writer *writer, int64_t step, enum state state);
int path_writer_finish(struct path_writer *writer, struct error *err);
