/*
 * Finds the threads that ran on a CPU while another thread queued for it. It keeps each CPU's
 * history back to the start of the oldest delay that is still open.
 */
#pragma once

#include "analyzer/derive/focus.h"
#include "analyzer/timeline/walk.h"
#include "common/base/array.h"

struct holder {
	uint32_t utid; /* 0: the CPU was idle, or it is not known what it ran */
	int64_t held_ns;
};

typedef ARRAY(struct holder) holder_list;

struct holders;

/* Borrows the focus. */
struct holders *holders_new(const struct focus *focus);
void holders_free(struct holders *holders);
/* For a step that ends a delay, before it is taken: fills `out`, whose times sum to the delay. */
void holders_find(struct holders *holders, const struct step *step, holder_list *out);
/* Takes every step. */
void holders_take(struct holders *holders, const struct step *step);
