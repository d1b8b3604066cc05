/*
 * Follows threads, processes and CPUs through a stream of events, and writes their changes of state
 * to a timeline. It does no I/O, and serves a load and a live view alike.
 *
 * Threads and processes are numbered from 1 as they appear; item 0 of each array is unused.
 */
#pragma once

#include "analyzer/ingest/event.h"
#include "analyzer/model/contexts.h"
#include "analyzer/model/sites.h"
#include "analyzer/model/timeline.h"
#include "common/base/array.h"
#include "common/base/cpulist.h"
#include "common/base/idmap.h"

/* A birth or a death that was not seen. */
#define NO_TS (-1)
#define COMM_BYTES 16

/* These fields are as in struct change. */
struct wake_cause {
	_Alignas(8) uint32_t other; /* so that it is returned in registers, with no stall */
	uint32_t source, context;
};

struct thread {
	struct change current; /* the stretch that it is in */
	struct moment since;   /* the place just after that change */
	bool is_amendable;     /* the change can be rewritten: it is at since.position - 1 */
	bool has_early_wake;   /* it was woken before it had left its CPU */
	bool has_exited;
	bool is_dead;
	bool was_woken_by_disk; /* a kernel worker's own wake-ups then count as the disk's */
	uint32_t disk_context;	/* of the wake-up by the disk */
	int16_t cpu;		/* where it is now */
	uint32_t losses;	/* that CPU's count of losses when the stretch began */
	struct wake_cause early_wake;
	uint32_t early_wake_losses;
	char comm[COMM_BYTES]; /* the name as the kernel last gave it, to see a change quickly */

	int32_t tid;
	int32_t first_tid; /* a thread that calls exec takes its leader's */
	uint32_t upid;	   /* see model_upid() */
	char *name;	   /* NULL if it is not known */
	int64_t start_ts, end_ts;
};

struct exec {
	int64_t ts; /* NO_TS: before the recording, or not seen */
	uint32_t upid;
	char *path;	 /* or NULL */
	char *arguments; /* each ends in a NUL; or NULL */
	size_t arguments_size;
	char *cwd;     /* or NULL */
	bool has_twin; /* the same command line was run in another folder; known at the finish */
};

struct process {
	int32_t pid; /* or EVENT_UNKNOWN */
	int32_t parent_pid;
	uint32_t parent_upid, main_utid;
	uint32_t merged_into; /* the process that its threads turned out to belong to; or 0 */
	uint32_t live_threads;
	uint32_t exec; /* in `execs`: its latest, or its parent's at the fork; or 0 */
	uint8_t role;  /* enum scope_role, or 0; model_finish() hands it down to descendants */
	bool is_kernel;
	bool has_other_work; /* it has started a process, or had a life before its latest program */
	int64_t start_ts, end_ts;

	/* Three sources for its exit status, the most reliable first; see process_status(). */
	int32_t reported_status, called_code, taken_signal;
	int32_t sent_signal;
};

enum gap_cause {
	GAP_MISSING_SWITCH,
	GAP_LOST_EVENTS,
};

struct gap {
	struct moment from, to; /* to.ts is NO_TS while it is open */
	int32_t cpu;
	enum gap_cause cause;
	int64_t lost_events; /* or EVENT_UNKNOWN */
};

/* What a CPU is in the middle of, in task, soft or hard interrupt context. */
struct cpu_work {
	bool in_timer;
	uint8_t source;		/* what the interrupt in progress is for; WAKE_UNKNOWN if none is */
	uint32_t context;	/* names that interrupt; or 0 */
	int64_t block_until_ts; /* wake-ups up to then follow a block request's completion */
	uint32_t block_context; /* of that request */
};

struct cpu {
	uint8_t state; /* STATE_CPU_*, or STATE_NONE before its first event */
	int32_t tid;   /* what it runs: 0 is idle; EVENT_UNKNOWN unless it is known */
	uint32_t utid;
	int32_t previous_tid;
	uint32_t just_blocked;	 /* the thread whose stack may come next */
	struct moment last_seen; /* the last time that `tid` was seen here */
	int64_t left_idle_ts;
	uint32_t open_gap;	/* an index into the model's gaps, plus 1 */
	ARRAY(uint32_t) losses; /* its gaps of lost events */
	int32_t first_tid;	/* the task seen here before the trace's first switch */
	uint8_t shown_state;	/* the last in the timeline: see cpu_show_use() */
	bool has_several_tids;
	bool was_online;
	bool is_suspended; /* it is offline only until the machine resumes */

	struct cpu_work work[CONTEXT_HARDIRQ + 1];
	int64_t entered_ts; /* its last interrupt or timer */
	bool may_not_exit;  /* the trace had no exit of that kind by then */
	/* The threads that raised the pending NET_RX softirq, and the one in progress; or 0. */
	uint32_t net_raiser, net_sender;
};

enum anomaly {
	ANOMALY_MISSING_SWITCH,
	ANOMALY_MISSING_WAKEUP,
	ANOMALY_MISSING_RUN,
	ANOMALY_MISSING_DEATH,
	ANOMALY_RAN_AFTER_DEATH,
	ANOMALY_UNKNOWN_STATE,
	ANOMALY_BAD_EVENT,
	ANOMALY_COUNT,
};

struct model {
	enum {
		MODEL_WARMING_UP,
		MODEL_RECORDING,
		MODEL_STOPPED,
	} phase;
	bool awaits_start, is_scoped; /* see FACT_AWAIT_START and FACT_SCOPED */
	bool lacks_wakers;	      /* see FACT_NO_WAKERS */
	bool is_scope_only;	      /* see FACT_SCOPE_ONLY */
	bool began_with_loss;	      /* the kernel overwrote the oldest events */
	bool is_damaged;	      /* see FACT_DAMAGED */
	bool has_online_cpus;
	struct cpulist online_cpus; /* at the start */
	uint64_t types_seen;	    /* a bit for each type of event */
	int64_t now;
	struct moment start;
	int64_t end_ts;
	uint32_t command_upid;
	char *cwd;			    /* the folder that the command was run in, or NULL */
	int64_t suspended_ts, suspended_ns; /* since when, or 0; and for how long before that */
	bool has_guessed_wakers, has_switch_pids;

	ARRAY(struct thread) threads;
	ARRAY(struct process) processes;
	ARRAY(struct exec) execs;
	ARRAY(struct cpu) cpus;
	ARRAY(struct gap) gaps;
	uint32_t losses;	   /* how many of the gaps are of lost events */
	struct idmap utids, upids; /* by tid and pid: the latest to have it, dead or alive */
	ARRAY(uint32_t) spare_utids, spare_upids, spare_execs; /* see model_prune_dead() */
	struct sites sites;
	struct contexts contexts;
	int64_t anomalies[ANOMALY_COUNT];
	/* For a live view: hears of each stretch of a thread as it ends, when it is corrected no
	 * more. */
	void (*stretch_ended)(void *context, const struct change *stretch,
			      const struct change *next);
	void *context;
	struct timeline timeline;
};

struct model *model_new(struct timeline_sink sink);
void model_free(struct model *model);
DEFINE_AUTO(model)

void model_feed(struct model *model, const struct event *event);
/*
 * The same for one or more in turn, at a lower cost. It stops at the latest after an event whose
 * type has a bit in `stops`, or one that changes the phase. Yields the first that it left.
 */
const struct event *model_feed_some(struct model *model, const struct event *first,
				    const struct event *end, uint64_t stops);
/* Makes it quicker to feed these events next. */
void model_prefetch(struct model *model, const struct event *first, const struct event *end);
/* Ends every stretch, flushes the timeline, and resolves each process's parent and role. */
void model_finish(struct model *model);

/*
 * Frees the threads and processes that died before `ts`, and lets their numbers be used again. Past
 * gaps are dropped too. A live view calls it to bound its memory. A load does not, so it holds
 * every thread, process, exec and gap of the recording until the end.
 */
void model_prune_dead(struct model *model, int64_t ts);

static inline bool model_has_seen(const struct model *model, enum event_type type)
{
	return model->types_seen >> type & 1;
}

/* The thread that last had this tid, or 0. */
static inline uint32_t model_utid(const struct model *model, int32_t tid)
{
	return idmap_get(&model->utids, (uint32_t)tid);
}

/* A thread's process. */
uint32_t model_upid(const struct model *model, uint32_t utid);
/* Whether the process is in the recording's scope. Call it after model_finish(). */
bool model_in_scope(const struct model *model, const struct process *process);

/* The exit status, as wait() gives it; or EVENT_UNKNOWN. */
int32_t process_status(const struct process *process);
/* As in /proc/softirqs; empty for a vector that it does not list. */
struct slice model_softirq_name(int32_t vector);
/* The anomaly's name in the table `anomaly`. */
const char *anomaly_name(enum anomaly anomaly);
