/* What the critical path of a job is doing at one instant, from the state that job.c keeps. */
#pragma once

#include "analyzer/analysis/blame/daemon_work.h"
#include "analyzer/analysis/blame/hops.h"
#include "analyzer/analysis/blame/pass.h"
#include "analyzer/analysis/survey/spinners.h"

struct round {
	int64_t start_ts, done_ns; /* its team's, at the start */
};

struct path_thread {
	struct change stretch;
	struct wait wait;
	struct wait_cursor cursor;
	bool waits_for_lock, is_at_work, is_locker;
	bool is_delegating; /* it waits for a child of its own team */
	bool is_resting, waits_for_like;
	int64_t together_ns;		  /* its team's, as it got work to do */
	struct round round;		  /* since it last got work to do */
	int64_t work_ns, blocked_ns;	  /* in that */
	struct sample_charge wait_charge; /* of the wait that it is in */
	uint32_t next_child;		  /* the first that is still to be born */
};

struct team {
	uint32_t at_work, lock_waiters;
	uint32_t handovers; /* with samples: lock waiters that have been woken, and still queue */
	int64_t handed_ts;  /* likewise: when one of those last began or ended */
	uint32_t like_waiters; /* for one of their like, at a lock or not */
	uint32_t delegating;   /* of those at work */
	uint32_t ended;	       /* since its last birth */
	uint32_t resting;      /* in one wait for work that takes a good part of their lives */
	int64_t together_ns, counted_ts; /* the time in which several worked, up to then */
	uint32_t spinners;		 /* for anything but a lock */
	int64_t done_ns;    /* the work of all the shares that its threads have finished */
	struct round round; /* since one of its threads last got more work */
};

struct job_pass {
	struct blame_pass *pass;
	const struct survey *survey;
	struct hops hops;
	struct spinners spinners;
	struct daemon_work daemons;
	struct path_thread *threads;
	struct team *teams;
	uint32_t lock_waiters, last_queued;
	uint32_t last_charge; /* the path's, if there are samples: an index into the charges */
	unsigned outsider_cpu, outsider_bucket;
	int64_t unknown_ns;
	int64_t first_wait_ts,
		counted_wait_ts; /* when the first and the last wait that it counted began */
	size_t first_wait_charge;
};

/* job.c. Steps before the pass's `now` change the state, and are charged to nothing. */
void job_pass_begin(struct job_pass *job, struct blame_pass *pass);
void job_pass_cleanup(struct job_pass *job);
void job_take_steps(void *state, const struct step *steps, size_t count);
void job_pass_time(struct job_pass *job, int64_t ts);

/* A thread beyond the scope that is on a usable CPU; if it can, one that a thread queues for. */
uint32_t job_causes_find_outsider(struct job_pass *job);
/* For the stretch that ends at `ts`. Passing these structs by value would stall the CPU on each
 * call. */
void job_causes_of_path(struct job_pass *job, const struct cpu_shares *shares, int64_t ts,
			struct cause *out);
