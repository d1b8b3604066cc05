/*
 * Judges whether a service's pool was held back, in each twentieth of the wall time:
 *
 * - A pool with almost no idle time is full, and its largest share names the kind.
 * - Before it is full, an obstruction counts once it takes as long as the work itself.
 * - One thread with no idle time, beside others that are mostly idle, is a straggler.
 */
#pragma once

#include "analyzer/analysis/blame/blame.h"

#define PERIOD_BUCKETS 10
/* A full pool is idle for less than this part of its threads' time. */
#define FULL_PARTS 20
/* The scope fills the CPUs from this share of them. */
#define FILLED_SHARE 0.9

/* A weighted majority vote. */
struct vote {
	uint32_t id;
	int64_t lead_ns;
};

static inline void vote_for(struct vote *vote, uint32_t id, int64_t ns)
{
	vote->lead_ns += vote->id == id ? ns : -ns;
	if (vote->lead_ns < 0)
		*vote = (struct vote){ id, -vote->lead_ns };
}

/* One pool's time in one period. */
struct period {
	int64_t time[KIND_COUNT];
	int64_t request_ns; /* of the running time: between two waits for the disk, making the
			       second */
	int64_t wake_ns;    /* of the brief waits for a CPU: after a wait for the disk */
	int64_t missed_ns; /* of the starved time: delays after a timer that outlasted a whole round
			    */
	struct vote starver, interrupt, request;
	uint32_t hottest; /* the thread with the most time running or queued */
	int64_t hottest_ns, runner_up_ns;
	bool has_inner_lock; /* that its runtime keeps from the kernel's sight */
};

/* What the pools of a period have in common. */
struct period_frame {
	uint32_t number;
	int64_t length_ns, idle_core_ns;
	int64_t most_running_ns;	  /* of any pool */
	double used_share, outside_share; /* of the usable CPUs */
};

static inline bool frame_is_filled(const struct period_frame *frame)
{
	return frame->used_share + frame->outside_share >= FILLED_SHARE;
}

/* How a pool was held back in one period. */
struct hold {
	struct cause cause;
	uint32_t period;
	int64_t held_ns, running_ns;
	bool is_full, is_repeated, is_machine_full, may_be_background;
};

typedef ARRAY(struct hold) hold_list;

/* held_ns is 0 if nothing held it back. */
struct hold holds_judge(const struct period *period, const struct pool *pool,
			const struct period_frame *frame);
/* Gives each period's idle CPUs to the pool that was held back longest. It reorders `holds`. */
void holds_charge(hold_list *holds, const struct survey *survey, struct blame *blame);
