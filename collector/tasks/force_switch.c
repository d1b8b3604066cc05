#include "collector/tasks/force_switch.h"

#include "collector/os/threads.h"
#include "collector/os/wakeup_fd.h"

/* A CPU that takes longer is running a real-time task, which its next interrupt will show. */
#define SWITCH_TIMEOUT_MS 20

struct switcher {
	int wakeup_fd, has_run_fd;
	atomic_bool is_over;
};

static void *run_switcher(void *argument)
{
	struct switcher *switcher = argument;

	thread_raise_priority();
	do
		wakeup_fd_signal(switcher->has_run_fd);
	while (wakeup_fd_wait(switcher->wakeup_fd, -1) && !switcher->is_over);
	return NULL;
}

/* The caller does not move itself, because a busy CPU might never let it run again. */
void force_switch_on_cpus(const struct cpulist *cpus)
{
	AUTO(fd) int wakeup_fd = wakeup_fd_new(), has_run_fd = wakeup_fd_new();
	struct switcher switcher = { wakeup_fd, has_run_fd, false };
	pthread_t thread;

	if (wakeup_fd < 0 || has_run_fd < 0 ||
	    thread_start(&thread, "percept-switch", run_switcher, &switcher, &(struct error){ 0 }) <
		    0)
		return;
	wakeup_fd_wait(has_run_fd, 10 * SWITCH_TIMEOUT_MS);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (!cpulist_has(cpus, cpu) || !thread_pin(thread, cpu))
			continue;
		wakeup_fd_wait(has_run_fd, 0);
		wakeup_fd_signal(wakeup_fd);
		wakeup_fd_wait(has_run_fd, SWITCH_TIMEOUT_MS);
	}
	thread_pin(thread, -1);
	switcher.is_over = true;
	wakeup_fd_signal(wakeup_fd);
	pthread_join(thread, NULL);
}
