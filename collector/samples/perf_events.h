/*
 * The perf events that take the scope's stacks. A thread has three on each CPU, and the threads and
 * processes that it starts inherit them:
 *
 *	a clock, for its stack while it runs;
 *	a count of its switches, for its stack as it blocks; the kernel thins these out by count;
 *	one that reports each switch, fork, exec, exit and map, with no stack.
 *
 * For the whole machine, or behind a gate, each CPU has the three instead. A gate knows the
 *switches already.
 */
#pragma once

#include "collector/samples/gate.h"
#include "collector/samples/perf_ring.h"
#include "collector/samples/rates.h"
#include "common/base/idmap.h"

/* For perf_events_attach(), in place of a thread. */
#define PERF_NEXT_EXEC 0 /* the caller's children, from their exec on */
#define PERF_EACH_CPU (-1)

enum event_role {
	ROLE_CHANGES,
	ROLE_CLOCK,
	ROLE_SWITCHES,
};

struct perf_event {
	int fd;
	uint64_t id;
	enum event_role role;
	int cpu;
	/* Of one that counts switches for the gate: */
	bool offers_many;
	int64_t offers; /* by paced_ts */
};

/* A zeroed one is closed. */
struct perf_events {
	ARRAY(struct perf_ring) rings;
	ARRAY(struct perf_event) events;
	struct gate gate;
	bool is_on_cpus;
	struct idmap switch_events; /* the ids of those that count switches */
	bool sees_kernel; /* or else only user time is sampled, and no switch has a stack */
	bool counts_lost; /* each event knows what it has lost, since Linux 6.0 */
	int64_t lost_by_closed_events;
	struct rates_schedule schedule;
	int64_t paced_ts;
	int64_t clock_samples; /* since then; their reader counts them */
};

/* 1 if the calling user may sample in the kernel, 0 if only outside it, or a negative errno. */
int perf_events_probe(void);
/* What to do about such an errno. */
const char *perf_events_remedy(int refusal);

/* Makes the rings. The calling thread must outlive them. Yields 0 or a negative errno. */
int perf_events_open(struct perf_events *perf);
void perf_events_cleanup(struct perf_events *perf);

/* Yields 0 or a negative errno. */
int perf_events_attach(struct perf_events *perf, pid_t tid);
/* Makes the CPUs' events anew, as a CPU that comes online has none. */
int perf_events_renew(struct perf_events *perf);
/* The CPU time that a running sample stands for. */
int64_t perf_events_period_ns(const struct perf_events *perf, int64_t ts);
/* Sets the rates of the events behind a gate. Call it several times a second. */
void perf_events_pace(struct perf_events *perf, int64_t ts);
/* Closes the events of threads that have ended, with all that they started. */
void perf_events_sweep(struct perf_events *perf);
/* The samples that have not fitted in the rings so far, or -1 if the kernel does not tell. */
int64_t perf_events_lost(const struct perf_events *perf);
