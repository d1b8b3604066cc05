/*
 * The phases of which the corpus's jobs are made. Each lasts about `us`, declares its causes, and
 * has the ideal cure for each:
 *
 *	serial			that work is split evenly over the CPUs
 *	job_limit		there are as many slots as CPUs
 *	straggler		the same total work is shared evenly among the peers
 *	lock_contention		the same work is done with no waiting for the lock
 *	pipeline_bottleneck	that stage has as many threads as it can use
 *	the four kinds of wait	those waits take no time
 */
#pragma once

#include "tests/score/program.h"

/* What a thread waits for. */
enum wait {
	WAIT_NONE,
	WAIT_DISK,
	WAIT_TIMER,
	WAIT_NETWORK,
	WAIT_DEVICE,
};

/* processes.c */
struct compile {
	struct name compiler;
	int slots;	   /* fewer than the program's width plants a job_limit */
	bool has_huge_job; /* plants a straggler */
};

/* Names the program as a build tool with that many slots, and chooses its compiler. */
struct compile compile_plan(struct program *program, int slots);
void phase_compile(struct program *program, int us, struct compile compile);

struct tool {
	const char *names;
	int together, in_turn; /* how many runs of it there are, of each sort; 0 means 1 */
	bool is_thread;
	bool is_negligible; /* too short to count as planted */
};

/* Serial work in a child. */
void phase_tool(struct program *program, int us, struct tool tool);
/* Serial work in a child, beside a shorter child of another program, which limits the gain. */
void phase_rival_tools(struct program *program, int us);
/* Serial work in the main thread. */
void phase_alone(struct program *program, int us, bool is_planted);

/* threads.c */
/* Threads that take tasks from one list until it is empty. */
void phase_pool(struct program *program, int us, int threads);

/* Too few such threads, which plants serial work. The main one may be among them, as in OpenMP. */
void phase_small_pool(struct program *program, int us, int threads, bool has_main);

struct team {
	int rounds;	     /* 0: many */
	int slow_threads;    /* plants a straggler */
	bool takes_turns;    /* plants a straggler that is another thread in each round */
	int between_percent; /* of each round, in which the main thread is alone */
	enum wait between;   /* what it does then; WAIT_NONE is work */
	bool spins;	     /* at the barrier, for ever or for a while */
};

/* A thread for each CPU, the main thread among them, meets at a barrier in each round. */
void phase_team(struct program *program, int us, struct team team);

struct locking {
	int calm_before_us, convoy_us, calm_after_us;
	bool spins;
};

/* A thread for each CPU takes one lock in a loop: briefly while calm, and too long in a convoy. */
void phase_locking(struct program *program, struct locking locking);

/* pipeline.c */
#define MAX_STAGES 6

struct pipeline {
	int stages;
	int slowest;		 /* the planted bottleneck, or -1 */
	int threads[MAX_STAGES]; /* 0 means 1 */
	bool has_processes, is_unnamed;
};

void phase_pipeline(struct program *program, int us, struct pipeline pipeline);

/* waits.c */
/* Declares a planted wait of those roles, and returns the step for it, which is empty work if
 * cured. */
struct name wait_step(struct program *program, enum wait wait, uint64_t roles, int us, int jitter);
/* Threads that wait and work in turn. With 0 threads, the main thread does. */
void phase_waits(struct program *program, int us, enum wait wait, int threads);
/* So many threads wait for the disk and work in turn that the CPUs are always busy. */
void phase_hidden_waits(struct program *program, int us);
/* The main thread has its work done by a process beyond the scope. */
void phase_daemon(struct program *program, int us);
/* The main thread runs short children, and sleeps for far too long between looks at each. */
void phase_slow_polling(struct program *program, int us);
