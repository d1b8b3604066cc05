/* Sorts the wake-ups between threads of the focus into handoffs and the releases of barriers. */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* One stage of a pipeline can wake the stage on each side, so only a third wake-up is proof. */
#define SURE_BURST 3

/* One wake-up of a waiting thread by another. */
struct wake {
	uint32_t waiter, wait_number;
	int64_t waited_ns;
	int64_t running_ns; /* the waker's, so far */
	bool feeds;
	bool was_process_idle; /* for a good part of the wait, so none of its threads held a lock */
};

struct waker {
	int64_t run_at_waking, lead_ns, run_at_telling, longest_gap_ns;
	uint32_t last_handed;
	uint64_t burst, woken_in_burst;
	uint32_t burst_size;
	struct wake burst_start[SURE_BURST - 1];
};

struct wakers {
	struct waker *threads; /* by utid */
	uint64_t bursts;
};

/* `utid` is the waker. */
void wakes_take(struct wakers *wakers, struct survey *survey, uint32_t utid,
		const struct wake *wake, int64_t ts);
/* Call it for each thread when the walk is over. */
void wakes_settle(const struct waker *waker, struct thread_facts *thread);
void wakes_mark_wait(struct thread_facts *thread, uint32_t number, enum wait_mark mark);
