#include "collector/threads.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#define STACK_BYTES (1 << 20)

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

int bell_new(void)
{
	return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void bell_ring(int bell)
{
	eventfd_write(bell, 1);
}

bool bell_wait(int bell, int timeout_ms)
{
	eventfd_t count;

	if (timeout_ms)
		poll(&(struct pollfd){ .fd = bell, .events = POLLIN }, 1, timeout_ms);
	return eventfd_read(bell, &count) == 0;
}
