/*
 * The second pass of a diagnosis. At each instant, the usable CPUs that the scope does not use are
 * charged to one cause: for a job, to what its critical path is doing (job.c); for a service, to
 * the pool that holds it back (pools.c). The charges tile that time, so none is counted twice.
 */
#pragma once

#include "analyzer/analysis/blame/kind.h"
#include "analyzer/analysis/blame/place.h"
#include "analyzer/analysis/survey/survey.h"
#include "analyzer/derive/holders.h"

/* A straggler's peers have done their share if each did at least this part of what it has. */
#define SHARE_PARTS 20

/* A pass over this many steps takes far longer than handing it to another thread. */
#define LONG_STEPS 100000

/* The rows of core_ledger. */
enum ledger_entry {
	LEDGER_USED,
	LEDGER_OUTSIDE,
	LEDGER_IDLE_WHILE_QUEUED,
	LEDGER_THROTTLED,
	LEDGER_SERIAL,
	LEDGER_DISK,
	LEDGER_TIMER,
	LEDGER_NETWORK,
	LEDGER_OUTSIDE_PROCESS,
	LEDGER_UNKNOWN,
	LEDGER_OFFLINE,
	LEDGER_DEVICE,
	LEDGER_ENTRIES
};

struct cause {
	uint32_t kind; /* enum kind */
	uint32_t utid; /* the thread of the focus that is held up, or that holds the rest up */
	/*
	 * KIND_STARVED and KIND_EXTERNAL: the thread beyond the scope, or 0. KIND_JOB_LIMIT and
	 * KIND_FORK_STORM: the parent; so too in a finding of KIND_SERIAL that is spread over
	 * unlike jobs. KIND_IO and KIND_DEVICE: the wait's context. KIND_PINNED: 1 if only CPUs
	 * beyond the affinity were idle. KIND_PIPELINE: 1 if the stage was asleep. KIND_LOCK: the
	 * child of the holder that ran, or 0. KIND_PAUSE: the stopper. KIND_STALL: an enum
	 * stall_cause.
	 */
	uint32_t other;
};

/* What one cause was charged in one bucket. */
struct charge {
	struct cause cause;
	uint32_t bucket;
	uint32_t waits;	 /* blocked stretches */
	uint8_t finding; /* the rank of the finding that has it, or 0 */
	int64_t first_ts, last_ts;
	int64_t core_ns;   /* CPUs x time that went unused */
	int64_t spin_ns;   /* CPUs x time that the scope used only to spin */
	int64_t own_ns;	   /* its share of the wall time */
	int64_t served_ns; /* in how much of that the path was on a CPU beyond the scope */
	int64_t used_ns,
		outside_ns; /* CPUs x time that the scope and other work used in that share */
};

static inline bool charge_ran_alone(const struct charge *charge)
{
	return (double)charge->used_ns < ALONE_CPUS * (double)charge->own_ns;
}

/* What a stack sample stands for in the blame. It has no weight if that is nothing. */
struct sample_charge {
	double weight;
	uint32_t charge; /* in a job: an index into the charges */
	uint8_t kind;
	bool may_lack_lock; /* of KIND_LOCK: its thread ran while others waited, perhaps outside the
			       lock */
};

/* A role's threads in a service, and their time by what it would be blamed on. */
enum duty {
	DUTY_NONE, /* no work comes to it from elsewhere */
	DUTY_SERVES,
	DUTY_UNSEEN, /* others serve; it may be full from the start, or work in the background */
	DUTY_BEHIND, /* as a logger does, it takes a little work from the rest and never answers */
};

struct pool {
	uint32_t utid, threads; /* its busiest, and how many */
	uint32_t peak;		/* the most that were alive at once */
	uint32_t width;		/* if they come and go, how many it had at its busiest; else 0 */
	bool is_unlimited;	/* they come and go, and only the CPUs limit them */
	uint8_t duty;
	int64_t time[KIND_COUNT]; /* running is KIND_SATURATED */
	int64_t doubtful_ns;	  /* of the idle time, sleeps that may be a part of requests */
	int64_t disk_work_ns; /* running or queued, to make requests to the disk and wake from them
			       */
	int64_t runnable_ns, delay_p99_ns, delay_max_ns;
	holder_list starvers; /* the threads of other work that it queued behind */
};

/* How many threads it had at once. */
static inline uint32_t pool_size(const struct pool *pool)
{
	return pool->width && !pool->is_unlimited ? pool->width : pool->peak;
}

/* Whether its requests sleep, or wait for their calls, for longer than they compute. */
static inline bool pool_mostly_sleeps(const struct pool *pool)
{
	return pool->time[KIND_SLEEP] + pool->time[KIND_EXTERNAL] > pool->time[KIND_SATURATED];
}

enum stall_cause {
	STALL_UNKNOWN,
	STALL_CPU,
	STALL_DISK,
	STALL_SLEEP,
	STALL_NETWORK,
	STALL_DEVICE,
	STALL_QUEUE,
	STALL_THROTTLED,
	STALL_STOPPED,
	STALL_OUTSIDE,
	STALL_PAUSE,
	STALL_LOCK,  /* it waited for another thread of the scope */
	STALL_CHILD, /* or for a process that it had started */
	STALL_CAUSES
};

/* A stretch in which a pool had work in hand, and completed none. */
struct stall {
	int64_t start_ts, end_ts;
	int64_t usual_ns; /* nine tenths of its pieces of work take no longer */
	uint32_t waiter;  /* the thread that first completed one again */
	uint32_t utid;	  /* the one that it was waiting for, or itself */
	uint32_t child;	  /* of STALL_CHILD: the descendant that took the most time */
	uint8_t cause;
	uint8_t deed;		  /* what `utid` was doing: the cause, unless that is a lock */
	struct place place, wait; /* where `utid` was; and the waiter, at a lock */
	bool has_replies;	  /* its pool's replies can be seen, as over loopback */
	bool is_charged;
};

struct blame {
	struct buckets buckets;
	int64_t used_ns[BLAME_BUCKETS];	  /* CPUs x time */
	int64_t served_ns[BLAME_BUCKETS]; /* likewise, of the daemons that a job's path was in */
	int64_t ledger[LEDGER_ENTRIES];
	int64_t ledger_before[BLAME_BUCKETS]
			     [LEDGER_ENTRIES]; /* as it stood when each bucket began */
	ARRAY(struct charge) charges;	       /* in the order of their buckets */
	uint32_t *team_peaks;		       /* by team: the most threads at work at once */
	bool *team_has_broker;	/* by team: other threads waited at a lock on its behalf */
	uint32_t *team_lockers; /* by team: how many threads gave or were given a lock */
	struct sample_charge *sample_charges; /* by samples_index(); NULL if there are none */
	struct pool *pools;		      /* by role; NULL for a job */
	uint32_t pool_limit;
	ARRAY(struct stall) stalls; /* of a service, the longest first */
	uint32_t online_cpus;
	uint32_t daemon_upid;	/* of a job: the daemon that worked most for it, or 0 */
	int64_t daemon_ns;	/* its CPU time while the path was in it */
	int64_t barred_core_ns; /* of a service: idle CPUs beyond its affinity x time */
	double unknown_share;	/* how much of the story the recording does not tell */
};

/* `blame` is zeroed. */
int blame_find(struct blame *blame, const struct survey *survey, struct store *store,
	       struct error *err);
void blame_cleanup(struct blame *blame);

/* The thread that a user would act on. */
static inline uint32_t cause_culprit(const struct cause *cause)
{
	bool is_other = cause->kind == KIND_STARVED || cause->kind == KIND_EXTERNAL ||
			cause->kind == KIND_JOB_LIMIT || cause->kind == KIND_FORK_STORM ||
			cause->kind == KIND_SERIAL || cause->kind == KIND_PAUSE;

	return is_other && cause->other ? cause->other : cause->utid;
}
