/* Follows the critical path back from its end. */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* Takes the path's steps, the last first. They tile the wall time up to survey->last_ts. */
struct path_sink {
	/*
	 * The stretch's thread, state and source hold from `ts` for `dur`; its utid is 0 if they
	 * are not known. `waiter` is the thread of the focus that waits, while the path is beyond
	 * it.
	 */
	void (*add)(void *state, const struct change *stretch, uint32_t waiter, int64_t ts,
		    int64_t dur);
	/* Changes the state of a step, numbered from 1, to another of the same kind. May be NULL.
	 */
	void (*correct)(void *state, int64_t step, enum state exact);
	void *state;
};

int path_follow(const struct survey *survey, struct store *store, const struct path_sink *sink,
		struct error *err);
/* The same for what one thread, which is running at `end_ts`, had been waiting for since
 * `start_ts`. */
int path_follow_thread(const struct survey *survey, struct store *store, uint32_t utid,
		       int64_t start_ts, int64_t end_ts, const struct path_sink *sink,
		       struct error *err);
