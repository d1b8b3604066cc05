#include "collector/os/threads.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/base/clock.h"

#define STACK_BYTES (1 << 20)
/* A thread whose move took longer than STRANDED_NS does not move again for STAY_NS. */
#define STRANDED_NS (50 * NS_PER_MS)
#define STAY_NS (10 * NS_PER_S)
#define JOIN_TIMEOUT_NS (10 * NS_PER_MS)

int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument,
		 struct error *err)
{
	pthread_attr_t attributes;
	sigset_t all, before;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int cause = pthread_create(thread, &attributes, run, argument);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	if (cause)
		return error_set(err, -EAGAIN, "cannot start a thread: %s", strerror(cause));
	pthread_setname_np(*thread, name);
	return 0;
}

enum priority thread_raise_priority(void)
{
	if (sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK,
			       &(struct sched_param){ .sched_priority = 1 }) == 0)
		return PRIORITY_REAL_TIME;
	return setpriority(PRIO_PROCESS, gettid(), -20) == 0 ? PRIORITY_NICE : PRIORITY_NORMAL;
}

void thread_lower_priority(void)
{
	sched_setscheduler(0, SCHED_OTHER | SCHED_RESET_ON_FORK, &(struct sched_param){ 0 });
	setpriority(PRIO_PROCESS, gettid(), 0);
}

bool thread_pin(pthread_t thread, int cpu)
{
	cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];

	memset(sets, cpu < 0 ? 0xff : 0, sizeof(sets));
	if (cpu >= 0)
		CPU_SET_S(cpu, sizeof(sets), sets);
	return pthread_setaffinity_np(thread, sizeof(sets), sets) == 0;
}

struct cpulist thread_affinity(pid_t pid)
{
	cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
	struct cpulist cpus = { 0 };

	if (sched_getaffinity(pid, sizeof(sets), sets) == 0)
		for (unsigned cpu = 0; cpu < MAX_CPUS; cpu++)
			if (CPU_ISSET_S(cpu, sizeof(sets), sets))
				cpulist_add(&cpus, cpu);
	return cpus;
}

void thread_move(struct movable_thread *self, int cpu)
{
	cpu_set_t others[MAX_CPUS / CPU_SETSIZE];
	int64_t began_ts = clock_now_ns();

	if (began_ts < self->stay_until_ts)
		return;
	memset(others, 0xff, sizeof(others));
	CPU_CLR_S(sched_getcpu(), sizeof(others), others);
	self->is_moving = true;
	if (cpu >= 0 ? thread_pin(pthread_self(), cpu)
		     : sched_setaffinity(0, sizeof(others), others) == 0)
		thread_pin(pthread_self(), -1);
	self->is_moving = false;
	if (clock_now_ns() - began_ts > STRANDED_NS)
		self->stay_until_ts = began_ts + STAY_NS;
}

/* Unpinning does not move a waiting thread, so it is first pinned to the caller's CPU. */
void thread_rescue(struct movable_thread *thread)
{
	if (thread->is_moving && thread_pin(thread->id, sched_getcpu()))
		thread_pin(thread->id, -1);
}

void thread_join(struct movable_thread *thread)
{
	struct timespec deadline;

	do {
		int64_t ns = clock_read_ns(CLOCK_REALTIME) + JOIN_TIMEOUT_NS;

		deadline = (struct timespec){ ns / NS_PER_S, ns % NS_PER_S };
		thread_rescue(thread);
	} while (pthread_timedjoin_np(thread->id, NULL, &deadline) == ETIMEDOUT);
}
