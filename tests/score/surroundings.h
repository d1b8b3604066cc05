/* What goes on around a program's phases. All but the pinning come before the first phase. */
#pragma once

#include "tests/score/program.h"

/* A thread that nothing waits for keeps one CPU busy until exit_group. */
void add_busy_bystander(struct program *program);
/* Threads that tick now and then, or wait for something that never comes. */
void add_sleepy_helpers(struct program *program);
/* A thread that nothing waits for spends its life on the disk and the network. */
void add_waiting_bystander(struct program *program);
/* The main thread's waits for its children have a timeout, and are taken up again. */
void add_timed_joins(struct program *program);
/* The command is a process that starts the program, and waits for it by short sleeps. */
void add_polling_wrapper(struct program *program);

/* A quota of that share of the CPUs, planted if it is below 100. Its cure is no quota. */
void add_quota(struct program *program, int percent);

struct neighbour {
	int tasks;
	int from_us, for_us; /* for_us of 0: to the end */
	bool is_negligible;  /* not planted: it keeps to `cpus`, or else runs for a hundredth of the
				time */
	const char *cpus;    /* its affinity, or NULL */
};

/* A busy process beyond the scope. Its cure is no neighbour. */
void add_neighbour(struct program *program, struct neighbour neighbour);

/* The whole scope is held to the first `cpus`, as by taskset. The cure is no pinning. */
void add_taskset(struct program *program, int cpus, bool is_planted);
/* The program holds the threads that it starts between these two to `cpus` of the CPUs. */
void begin_pinning(struct program *program, int cpus);
void end_pinning(struct program *program);
