/* Starts the collector's own threads, and sets their priority and their CPU. */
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
/* Gives the calling thread the highest priority that is allowed. Children do not inherit it. */
enum priority thread_raise_priority(void);
/* Returns the calling thread to normal priority. */
void thread_lower_priority(void);
/* Pins a thread to one CPU, or with -1 unpins it. False if it may not run there. */
bool thread_pin(pthread_t thread, int cpu);
/* The CPUs that a process may run on; 0 is the calling thread. */
struct cpulist thread_affinity(pid_t pid);

/*
 * A real-time thread that chooses its own CPU. Such a thread wakes where it last ran, unless
 * another real-time task has that CPU, so pinning it for a moment is enough to move it. A lasting
 * pin could strand it, that is, leave it waiting behind a task of higher priority. The brief pin
 * can do that too, and so another thread must call thread_rescue() now and then.
 */
struct movable_thread {
	pthread_t id;
	atomic_bool is_moving;
	int64_t stay_until_ts; /* it does not move again before this time */
};

/* Moves the calling thread to a CPU, or with -1, to any other than its present one. */
void thread_move(struct movable_thread *self, int cpu);
/* If the thread is in the middle of a move, brings it to the caller's CPU. */
void thread_rescue(struct movable_thread *thread);
/* Waits for the thread to end, and rescues it meanwhile. */
void thread_join(struct movable_thread *thread);
