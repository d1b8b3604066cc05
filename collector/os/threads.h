/* The collector's own threads: they outrank the workload, and ring each other through eventfds. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "common/base/cleanup.h"
#include "common/base/compiler.h"
#include "common/base/cpulist.h"
#include "common/base/error.h"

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

/*
 * A real-time thread wakes where it last ran, unless another has that CPU. So it can choose a CPU
 * with no lasting pin, which would strand it there under a task of higher priority. The move itself
 * can still strand it, and so another thread must call thread_rescue() now and then.
 */
struct movable_thread {
	pthread_t id;
	atomic_bool is_moving;
	int64_t stay_until_ts; /* after a move that stranded it */
};

/* Moves the calling thread to a CPU, or with -1, to any other than its present one. */
void thread_move(struct movable_thread *self, int cpu);
void thread_rescue(struct movable_thread *thread);
void thread_join(struct movable_thread *thread);
