/* The collector's own threads: they outrank the workload, and ring each other through eventfds. */
#pragma once

#include <pthread.h>

#include "common/cpulist.h"
#include "common/error.h"

enum priority {
	PRIORITY_NORMAL,
	PRIORITY_NICE, /* -20 */
	PRIORITY_REAL_TIME,
};

/* The thread takes no signals. */
int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
		 struct error *err);
/* Gives the calling thread the best priority that is allowed, which its children do not get. */
enum priority thread_raise_priority(void);
/* For a long job that the workload should not wait for. */
void thread_lower_priority(void);
/* Keeps a thread to one CPU, or with -1, frees it. False if it may not run there. */
bool thread_pin(pthread_t thread, int cpu);
/* The CPUs that a process may run on; 0 is the calling thread. */
struct cpulist thread_affinity(pid_t pid);

int bell_new(void);
void bell_ring(int bell);
/* Whether it has rung, waiting up to `timeout_ms` (-1: for ever). Silences it. */
bool bell_wait(int bell, int timeout_ms);
