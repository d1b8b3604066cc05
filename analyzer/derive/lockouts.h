/*
 * A lockout is a stretch in which threads under a limit queue for a CPU, and none of them runs on
 * it. Every throttle that delays a thread is in one, but so is every wait behind other work.
 */
#pragma once

#include "analyzer/derive/throttling.h"

struct lockout {
	int64_t from_ts, to_ts;
	bool was_idle; /* the CPU had nothing to do for longer than it takes to wake up */
	bool is_cut;   /* it went on past the window's end */
};

typedef ARRAY(struct lockout) lockout_list;

/* Appends to out[limit] each limit's lockouts, but for brief ones, in the order of their ends. */
int lockouts_find(const struct throttling *throttling, struct store *store, lockout_list *out,
		  struct error *err);
