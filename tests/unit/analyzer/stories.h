/* Stories that several tests share. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/mem.h"
#include "tests/support/simulator.h"
#include "tests/unit/story.h"

/*
 * A build on two CPUs, from ts 1000 to 1100. These times are nanoseconds from its start, and all
 * runs but one are on CPU 0. make is the command, cc is its child, and hog is outside the scope.
 *
 *	utid tid
 *	1    10  "make all"  0-10 runs, and forks cc at 5; 10-90 sleeps until cc wakes it;
 *	                     90-93 queues; 93-100 runs
 *	2    20  "hog"       0-28 sleeps until a timer; 28-30 queues; 30-40 runs; 40-100 sleeps
 *	3    11  "cc a.c"    5-10 queues; 10-30 runs; 30-40 is preempted; 40-50 runs; 50-70 waits
 *	                     for the disk; 70-74 queues; 74-90 runs on CPU 1; exits with 1
 *
 * cc execs at 11, is in compile(7) from 12 to 85 and in load() from 45 to 80, and writes the mark
 * "half" at 50. Each process has the upid of its thread's utid.
 */
extern const char build_story[];

/* A focus_request for one selector. */
#define SELECTING(who) \
	(&(struct focus_request){ .selectors = (const char *[]){ who }, .selector_count = 1 })
/* A focus_request for a window. */
#define BETWEEN(start, end) (&(struct focus_request){ .from = (start), .to = (end) })

/*
 * The events of a random script of the simulator, less `drop_percent` of them. It appends the
 * simulator's own totals to `accounts`. The caller frees the text.
 */
char *random_story(uint64_t seed, unsigned drop_percent, simulated_list *accounts);
/* The events of a script of the simulator. The caller frees the text. */
char *simulated_story(const char *script);
/* Loads a script of the simulator (tests/support/script.h). Its tasks have utids from 1. */
struct store *simulated_load(const char *script);
