/*
 * Puts the rows of thread_state in order of thread, and of state too if asked, and otherwise leaves
 * them as they came. It takes a list for each group, where SQLite would sort.
 */
#pragma once

#include "common/base/spill.h"

/* Each of a thread's lists may hold a block in memory, so there are not to be more threads. */
#define MAX_GROUPED_THREADS 2048

struct state_row {
	int64_t ts, dur;
	uint32_t utid, waker;
	int32_t cpu;
	uint32_t state;
};

struct state_groups;

struct state_groups *state_groups_new(uint32_t utid_limit, bool by_state);
void state_groups_free(struct state_groups *groups);
void state_groups_add(struct state_groups *groups, const struct state_row *row);
/* After the last is added. 1: *out is the next row. 0: no more. Negative: see err. */
int state_groups_next(struct state_groups *groups, const struct state_row **out, struct error *err);
