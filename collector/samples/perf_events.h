/*
 * The perf events that take the scope's stacks. A thread has three on each CPU, and the threads and
 * processes that it starts inherit them:
 *
 *	a clock, for its stack while it runs;
 *	a count of its switches, for its stack as it blocks; the kernel thins these out by count;
 *	one that reports each switch, fork, exec, exit and map, with no stack.
 */
#pragma once

#include "collector/samples/perf_ring.h"
#include "common/base/idmap.h"

#define SAMPLE_HZ 199

/* For perf_events_attach(), in place of a thread. */
#define PERF_NEXT_EXEC 0 /* the caller's children, from their exec on */
#define PERF_WHOLE_MACHINE (-1)

struct perf_event {
	int fd;
	uint64_t id;
	bool takes_stacks;
};

/* A zeroed one is closed. */
struct perf_events {
	ARRAY(struct perf_ring) rings;
	ARRAY(struct perf_event) events;
	struct idmap switch_events; /* the ids of those that count switches */
	bool sees_kernel; /* or else only user time is sampled, and no switch has a stack */
	bool counts_lost; /* each event knows what it has lost, since Linux 6.0 */
	int64_t lost_by_closed_events;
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
/* Closes the events of threads that have ended, with all that they started. */
void perf_events_sweep(struct perf_events *perf);
/* The samples that have not fitted in the rings so far, or -1 if the kernel does not tell. */
int64_t perf_events_lost(const struct perf_events *perf);
