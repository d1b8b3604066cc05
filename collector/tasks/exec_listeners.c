#include "collector/tasks/exec_listeners.h"

#include <poll.h>
#include <sched.h>

#include "collector/os/threads.h"
#include "common/base/mem.h"

#define CLOSE_TURNS 500

struct listener {
	struct listeners *all;
	struct mobile_thread thread;
	int socket;
	int cpu; /* whose execs it hears; -1 if it hears them all */
};

struct listeners {
	listeners_hear *hear;
	void *context;
	int stop;		     /* a bell */
	_Atomic int64_t close_turns; /* that are left, if it is above 0 */
	unsigned count;
	struct listener each[CONNECTOR_MAX_EXEC_SOCKETS];
};

static void *run(void *argument)
{
	struct listener *own = argument;
	struct listeners *all = own->all;
	struct pollfd fds[] = { { all->stop, POLLIN, 0 }, { own->socket, POLLIN, 0 } };
	bool can_choose = thread_raise_priority() == PRIORITY_REAL_TIME && own->cpu >= 0;

	thread_pin(pthread_self(), -1);
	for (;;) {
		bool stays_close = all->close_turns > 0;

		if (can_choose && stays_close != (sched_getcpu() == own->cpu))
			thread_move(&own->thread, stays_close ? own->cpu : -1);
		poll(fds, LENGTH_OF(fds), -1);
		if (fds[0].revents)
			return NULL;
		if (all->hear(all->context, own->socket))
			all->close_turns--;
		else
			all->close_turns = CLOSE_TURNS;
	}
}

int listeners_start(const struct connector *connector, listeners_hear *hear, void *context,
		    struct listeners **out, struct error *err)
{
	AUTO(listeners) struct listeners *all = mem_new(1, sizeof(*all));

	all->hear = hear;
	all->context = context;
	all->stop = bell_new();
	if (all->stop < 0)
		return error_errno(err, "cannot listen for new programs");
	for (; all->count < connector->exec_count; all->count++) {
		struct listener *own = &all->each[all->count];

		own->all = all;
		own->socket = connector->execs[all->count];
		own->cpu = connector->exec_count > 1 ? (int)all->count : -1;

		int rc = thread_start(&own->thread.id, "percept-exec", run, own, err);

		if (rc < 0)
			return rc;
	}
	*out = MOVE(all);
	return 0;
}

void listeners_tend(struct listeners *listeners)
{
	for (unsigned i = 0; i < listeners->count; i++)
		thread_rescue(&listeners->each[i].thread);
}

void listeners_free(struct listeners *listeners)
{
	if (!listeners)
		return;
	bell_ring(listeners->stop);
	for (unsigned i = 0; i < listeners->count; i++)
		thread_join(&listeners->each[i].thread);
	fd_cleanup(&listeners->stop);
	free(listeners);
}
