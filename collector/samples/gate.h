/*
 * Lets perf events that are bound to a CPU sample only the scope. Those cost far less than a
 * thread's own, which the kernel must switch with it, and whose timer it must stop and start.
 *
 * BPF programs keep a word for each tid, which the sampler shares. It is 0 unless the thread is a
 * member, which a member's child is from its birth. At each switch away from a member, it gets the
 * time and tells whether the thread blocks. No sample is written unless its thread's word allows
 * it.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The rest of a word is the time. */
#define GATE_MEMBER 1
#define GATE_BLOCKED 2	 /* at its last switch; it may have woken since */
#define GATE_HAS_STACK 4 /* that switch was sampled */
#define GATE_FLAGS 7
/* A pool's threads have tids in a row, and must not share a cache line. An odd step misses no word.
 */
#define GATE_STRIDE 9

struct gate_cpu {
	_Alignas(64) _Atomic int64_t offers; /* the switches that perf has offered for sampling */
	int64_t debt_ts;
};

struct gate {
	_Atomic uint64_t *words; /* NULL while the gate is not open */
	uint32_t count;		 /* a power of two, above each tid */
	struct gate_cpu *cpus;
	int for_clock, for_switches; /* programs for PERF_EVENT_IOC_SET_BPF */
	int at_switches, at_forks;
};

/* Whether a gate can be used here. Before Linux 5.18, sched_switch does not tell a program the
 * thread's state. */
bool gate_probe(void);
/*
 * Takes a zeroed gate, and the format of the event task_newtask. False if it stays closed.
 *
 * The kernel waits for RCU when a tracepoint's first user leaves before its second. The gate leaves
 * forks after the recording does, and switches before. So call this before the recording's events
 * are enabled, and gate_watch_switches() after.
 */
bool gate_open(struct gate *gate, const char *fork_format);
bool gate_watch_switches(struct gate *gate);
void gate_cleanup(struct gate *gate);

static inline _Atomic uint64_t *gate_place(const struct gate *gate, int32_t tid)
{
	return &gate->words[(uint32_t)tid * GATE_STRIDE & (gate->count - 1)];
}

static inline uint64_t gate_word(const struct gate *gate, int32_t tid)
{
	return (uint32_t)tid < gate->count ? atomic_load(gate_place(gate, tid)) : 0;
}

static inline int64_t gate_switch_ts(uint64_t word)
{
	return (int64_t)(word & ~(uint64_t)GATE_FLAGS);
}

/* These do nothing to a gate that is not open. A child of the collector may call them too. */
void gate_admit(const struct gate *gate, int32_t tid);
void gate_dismiss(const struct gate *gate, int32_t tid);
