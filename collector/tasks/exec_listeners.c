#include "collector/tasks/exec_listeners.h"

#include <poll.h>
#include <sched.h>

#include "collector/os/threads.h"
#include "collector/os/wakeup_fd.h"
#include "common/base/mem.h"

/* After one missed exec, this many are read on their own CPU. That keeps the misses under 1%. */
#define SAME_CPU_READS 500

struct listener {
	struct exec_listeners *all;
	struct movable_thread thread;
	int socket;
	int cpu; /* whose execs it reads; -1 for those of all CPUs */
};

struct exec_listeners {
	exec_handler *handler;
	void *context;
	int stop_fd;			/* a wakeup_fd */
	_Atomic int64_t same_cpu_reads; /* while above 0, listeners run on their own CPUs */
	unsigned count;
	struct listener each[CONNECTOR_MAX_EXEC_SOCKETS];
};

static void *run(void *argument)
{
	struct listener *self = argument;
	struct exec_listeners *all = self->all;
	struct pollfd fds[] = { { all->stop_fd, POLLIN, 0 }, { self->socket, POLLIN, 0 } };
	bool can_choose_cpu = thread_raise_priority() == PRIORITY_REAL_TIME && self->cpu >= 0;

	thread_pin(pthread_self(), -1);
	for (;;) {
		bool wants_same_cpu = all->same_cpu_reads > 0;

		if (can_choose_cpu && wants_same_cpu != (sched_getcpu() == self->cpu))
			thread_move(&self->thread, wants_same_cpu ? self->cpu : -1);
		poll(fds, LENGTH_OF(fds), -1);
		if (fds[0].revents)
			return NULL;
		if (all->handler(all->context, self->socket))
			all->same_cpu_reads--;
		else
			all->same_cpu_reads = SAME_CPU_READS;
	}
}

int exec_listeners_start(const struct connector *connector, exec_handler *handler, void *context,
			 struct exec_listeners **out, struct error *err)
{
	AUTO(exec_listeners) struct exec_listeners *all = mem_new(1, sizeof(*all));

	all->handler = handler;
	all->context = context;
	all->stop_fd = wakeup_fd_new();
	if (all->stop_fd < 0)
		return error_errno(err, "cannot listen for new programs");
	for (; all->count < connector->exec_count; all->count++) {
		struct listener *self = &all->each[all->count];

		self->all = all;
		self->socket = connector->exec_fds[all->count];
		self->cpu = connector->exec_count > 1 ? (int)all->count : -1;

		int rc = thread_start(&self->thread.id, "percept-exec", run, self, err);

		if (rc < 0)
			return rc;
	}
	*out = MOVE(all);
	return 0;
}

void exec_listeners_rescue_threads(struct exec_listeners *listeners)
{
	for (unsigned i = 0; i < listeners->count; i++)
		thread_rescue(&listeners->each[i].thread);
}

void exec_listeners_free(struct exec_listeners *listeners)
{
	if (!listeners)
		return;
	wakeup_fd_signal(listeners->stop_fd);
	for (unsigned i = 0; i < listeners->count; i++)
		thread_join(&listeners->each[i].thread);
	fd_cleanup(&listeners->stop_fd);
	free(listeners);
}
