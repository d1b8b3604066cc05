/*
 * A recording's dependencies: for each thread of the scope, its work, cut where it woke another or
 * waited. Time in the queue behind the scope's own threads is left out: a replay decides that anew.
 *
 *	main:    work 2, FORK worker;  work 1, WAIT worker 1;  work 3, END
 *	worker:  work 9, DELAY 5 (a sleep);  work 1, SIGNAL main 1;  work 0, END
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"
#include "common/base/spill.h"

enum operation_kind {
	OPERATION_SIGNAL,   /* its signal `number`, counted from 1, which `utid` waits for; `detail`
			       is that wait's, or SIGNAL_STOPS_TICKS */
	OPERATION_WAIT,	    /* for that signal of `utid`; `detail` is an enum wait_kind */
	OPERATION_JOIN,	    /* until `utid` has ended; `detail` likewise */
	OPERATION_POLL,	    /* a sleep of `number` us, unless `utid` is done; `detail` likewise */
	OPERATION_FORK,	    /* `utid` starts */
	OPERATION_SLOT,	    /* until fewer than `number` of its jobs are alive, to start `utid` */
	OPERATION_VACANCY,  /* likewise, but it starts none yet */
	OPERATION_OWN_SLOT, /* until fewer than `number` of its parent's jobs have slots */
	OPERATION_DELAY,  /* for `ns`, until a wake-up from the source `detail` beyond the scope */
	OPERATION_LOSS,	  /* `ns` in which a CPU did nothing for it; `detail` is an enum loss */
	OPERATION_SERVED, /* `ns` of a daemon's work for it; `detail` is the wake source */
	OPERATION_BUCKET, /* what follows was done in the bucket `number` of the recording */
	OPERATION_SAMPLE, /* its sample `number`, from 0, was taken since the last operation */
	OPERATION_WORK,	  /* `ns` of work, which is too long for the next one's work_ns */
	OPERATION_END,
};

enum wait_kind {
	WAIT_PLAIN,
	WAIT_LOCK,    /* the signal hands a lock over */
	WAIT_SPIN,    /* it spun, and not for a lock */
	WAIT_GUESSED, /* it may not have been for that thread at all */
};

/* A signal's detail, beside the kinds of wait: it ends the sleeps of a thread that only ticked. */
#define SIGNAL_STOPS_TICKS (WAIT_GUESSED + 1)

/* A delay's detail, beside the wake sources: the recorded length of a wait whose waker is guessed.
 */
#define DELAY_GUESSED WAKE_SOURCE_COUNT
/* Another: spinning while no partner was seen at work, or a collision at a like thread's lock. */
#define DELAY_SPIN (DELAY_GUESSED + 1)
/* Another: a sleep that is guessed to have polled for a thread. */
#define DELAY_POLLED (DELAY_SPIN + 1)

/* Why a thread queued, other than because the scope had filled its CPUs. */
enum loss {
	LOSS_OUTSIDE,
	LOSS_QUOTA,
	LOSS_PINNING,
	LOSS_LATENCY, /* of a wake-up */
	LOSS_SPINNING,
	LOSSES
};

#define LATENCY_BITS 24

struct operation {
	uint32_t work_ns; /* before it */
	/* Before that work. Added up and lost later, it would delay what it did not in a quick
	 * exchange. */
	uint32_t latency_ns : LATENCY_BITS;
	uint32_t kind : 4;
	uint32_t detail : 4;
	union {
		int64_t ns;
		struct {
			uint32_t utid, number;
		};
	};
};

struct graph_thread {
	struct spill_list operations; /* none for a thread that is not in the graph */
	int64_t work_ns, lost_ns[LOSSES];
	int64_t period_ns; /* if not 0, each of its timer's delays ends this long after the last */
	uint32_t first_sharer; /* as in the survey */
	uint32_t jobserver;    /* likewise */
	uint32_t ready_signal; /* of a server that was polled for: it has started up; or 0 */
	bool takes_slot;
	bool is_deferred;  /* it waits for its inputs, and only then takes that slot */
	bool has_own_slot; /* for its first job: so has a make, and an executor's worker has none */
	bool is_root;	   /* no FORK starts it */
	bool is_awaited;   /* a replay ends when all such threads have */
	bool is_orphan; /* it outlived its creator and ended by itself in time, so it may have been
			   awaited */
	bool may_be_needed; /* it seemed to stop when told to, but may have had that much to do */
	bool is_joined;	    /* its creator waits for its end */
	bool is_needed;	    /* it is awaited, or joined by one that is needed */
};

struct graph {
	struct graph_thread *threads; /* by utid */
	uint32_t utid_limit;
	struct spill *spill;
	const struct graph *original; /* that this one was changed from, or NULL */
	bool has_samples;
	int64_t optional_ns; /* the work of the threads that seemed to stop when told to */
	int64_t recorded_ns; /* the time that a replay stands for */
	double request_ns;   /* the work that goes with each wait for the disk */
	int64_t blind_ns,
		unseen_ns; /* the time in which any CPU is unknown; and CPUs x that time */
	bool has_guesses, has_unknown_delays, has_orphans;
	bool may_lack_children; /* a delay for a thread beyond the scope may be a wait for one */
	bool has_slots;
	bool sleeps_for_slots; /* a runner slept on a timer before it started a job that had waited
				*/
	uint32_t most_slots;   /* of the limits that held a job back, or 0 */
	bool has_one_slot; /* then nothing but the files that jobs name shows their dependencies */
	double quota_cpus, quota_period_ns; /* of the scope's cgroup, or 0 */
};

/* A graph's operations go to a temporary file beyond this. */
#define GRAPH_BUDGET_BYTES (12 << 20)

/* Adds `operation` to the thread's, after that much work. */
static inline struct operation *graph_append(struct graph *graph, uint32_t utid,
					     struct operation operation, int64_t work_ns)
{
	struct graph_thread *thread = &graph->threads[utid];

	thread->work_ns += work_ns;
	if (unlikely(work_ns > UINT32_MAX)) {
		*(struct operation *)spill_append(graph->spill, &thread->operations) =
			(struct operation){ .kind = OPERATION_WORK, .ns = work_ns };
		work_ns = 0;
	}

	struct operation *added = spill_append(graph->spill, &thread->operations);

	operation.work_ns = work_ns;
	*added = operation;
	return added;
}

/* `graph` is zeroed, but for has_samples. */
int graph_build(struct graph *graph, const struct survey *survey, struct store *store,
		struct error *err);
void graph_cleanup(struct graph *graph);
