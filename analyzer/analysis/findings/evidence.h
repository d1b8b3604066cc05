/*
 * What the detectors work from: the streaming pass's totals for the scope. Detectors run from the
 * most specific to the most general, and each claims what it explains, so that no later one says
 * the same thing less usefully. docs/findings.md states their thresholds.
 */
#pragma once

#include "analyzer/derive/focus.h"
#include "analyzer/model/change.h"
#include "analyzer/store/query.h"
#include "common/base/array.h"
#include "common/base/buffer.h"
#include "common/base/units.h"

struct blocked {
	int64_t count, total_ns, spare_ns, stall_ns; /* as in wait_summary */
};

/* A thread of the scope. */
struct thread_stats {
	uint32_t utid, upid, parent_upid;
	int32_t tid;
	bool is_main, is_new; /* its process was born in the recording */
	bool is_claimed;
	char *title; /* for a sentence: "cc1 big.c", with its quotes */
	char *name, *program;
	int64_t start_ts, end_ts;
	int64_t running_ns, runnable_ns, io_ns;
	int64_t alone_ns, longest_alone_ts, longest_alone_ns;
	struct blocked waits[WAKE_SOURCE_COUNT];
	int64_t outside_stall_ns; /* ended by a task beyond the scope */
	uint32_t outside_waker;	  /* the one that ended most of that */
	int64_t outside_waker_ns;

	/* Within its team; see teams.h. */
	struct blocked on_peers, of_peers; /* its waits for them, and theirs for it */
};

/* The waits of one one that another ended. */
struct handoff {
	struct thread_stats *waiter, *waker;
	struct blocked waits;
};

struct finding {
	const char *kind;
	double cost_ns;
	uint32_t upid, utid;
	char *text;
	const char *suggestion;
	char *evidence;
};

struct evidence {
	struct store *store;
	const struct focus *focus;
	double wall_ns, cpus; /* usable ones */
	int64_t machine_cpus;
	bool is_scoped; /* and not the whole machine, where most threads rightly sleep */
	bool has_lost_events;
	double unknown_share;
	double running_ns, runnable_ns;
	double behind_outside_ns, beside_idle_ns, beside_barred_ns; /* as in queue_summary */
	double throttled_ns, serial_ns, disk_ns;		    /* as in core_ledger */
	ARRAY(struct thread_stats) stats;			    /* by process */
	ARRAY(struct handoff) handoffs;

	bool is_queueing_explained;
	ARRAY(struct finding) findings;
};

/* `evidence` is zeroed. */
int evidence_gather(struct evidence *evidence, struct store *store, const struct focus *focus,
		    struct error *err);
void evidence_cleanup(struct evidence *evidence);

/* Adds a finding about `culprit`, which may be NULL, and takes ownership of its strings. */
void evidence_conclude(struct evidence *evidence, const struct thread_stats *culprit,
		       struct finding finding);
/* Claims the one, and if it is a main thread, the processes that it started. */
void evidence_claim_with_descendants(struct evidence *evidence, struct thread_stats *one);
/* The unclaimed one with the most of something, or NULL if none has any. *total is of all. */
struct thread_stats *evidence_most(const struct evidence *evidence,
				   int64_t (*amount)(const struct thread_stats *), double *total);
/* The wall time that `lost_ns` of CPU time cost, were it all to have been of use. */
double evidence_wall_cost(const struct evidence *evidence, double lost_ns);
/* "2.81s (27% of wall time)". */
struct share_text {
	char text[64];
} evidence_share(const struct evidence *evidence, double ns);

static inline int64_t thread_stats_life_ns(const struct thread_stats *one)
{
	return MAX(one->end_ts - one->start_ts, 1);
}

static inline int64_t thread_stats_queued_ns(const struct thread_stats *one)
{
	return one->runnable_ns;
}

static inline int64_t thread_stats_alone_ns(const struct thread_stats *one)
{
	return one->alone_ns;
}

static inline void blocked_add(struct blocked *sum, const struct blocked *part)
{
	sum->count += part->count;
	sum->total_ns += part->total_ns;
	sum->spare_ns += part->spare_ns;
	sum->stall_ns += part->stall_ns;
}
