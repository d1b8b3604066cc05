#include "common/base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "common/base/array.h"

struct work {
	struct work_group *group;
	void (*run)(void *argument);
	void *argument;
};

/* There is one for the process, so that work within work does not multiply the threads. */
static struct pool {
	pthread_mutex_t lock;
	pthread_cond_t has_work; /* for the started threads */
	/* For all others: there is work, a group is done, or the last new thread is under way. */
	pthread_cond_t has_moved;
	unsigned count, started, starting, idle, waiting;
	ARRAY(struct work) queue;
} pool = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER,
	   .count = 0 };

/*
 * A child has none of the threads, so it must get no lock that one of them holds: neither the
 * pool's, nor one that a runtime, such as a sanitizer's, takes while it sets a thread up.
 */
static void settle_threads(void)
{
	pthread_mutex_lock(&pool.lock);
	while (pool.starting)
		pthread_cond_wait(&pool.has_moved, &pool.lock);
}

static void release_threads(void)
{
	pthread_mutex_unlock(&pool.lock);
}

static void forget_threads(void)
{
	pool = (struct pool){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
			      PTHREAD_COND_INITIALIZER, .count = pool.count, .queue = pool.queue };
}

static void set_up(void)
{
	cpu_set_t cpus;

	/* The call fails where there are more CPUs than the set holds. */
	pool.count = sched_getaffinity(0, sizeof(cpus), &cpus) < 0
			     ? MAX_WORKERS
			     : MIN(CPU_COUNT(&cpus), MAX_WORKERS);
	pthread_atfork(settle_threads, release_threads, forget_threads);
}

unsigned workers_count(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, set_up);
	return pool.count;
}

unsigned workers_spare(void)
{
	unsigned count = workers_count();

	pthread_mutex_lock(&pool.lock);

	size_t free_count = count - 1 - MIN(pool.started, count - 1) + pool.idle + pool.waiting,
	       queued = pool.queue.count;

	pthread_mutex_unlock(&pool.lock);
	return free_count > queued ? free_count - queued : 0;
}

void workers_set_count(unsigned count)
{
	workers_count();
	pool.count = count;
}

/* Call these with the lock held. The place of the group's oldest work, or the queue's length. */
static size_t find_work(const struct work_group *group)
{
	size_t at = 0;

	while (at < pool.queue.count && pool.queue.items[at].group != group)
		at++;
	return at;
}

static void run_work(size_t at)
{
	struct work *next = pool.queue.items + at, *end = pool.queue.items + pool.queue.count;
	struct work work = *next;

	memmove(next, next + 1, (end - next - 1) * sizeof(*next));
	pool.queue.count--;
	pthread_mutex_unlock(&pool.lock);
	work.run(work.argument);
	pthread_mutex_lock(&pool.lock);
	if (!--work.group->unfinished)
		pthread_cond_broadcast(&pool.has_moved);
}

static void *serve(void *argument UNUSED)
{
	pthread_mutex_lock(&pool.lock);
	if (!--pool.starting)
		pthread_cond_broadcast(&pool.has_moved);
	for (;;) {
		while (pool.queue.count)
			run_work(0);
		pool.idle++;
		pthread_cond_wait(&pool.has_work, &pool.lock);
		pool.idle--;
	}
	return NULL;
}

/* If it fails, the threads that there are do the work. */
static void start_thread(void)
{
	sigset_t all, before;
	pthread_t thread;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&thread, NULL, serve, NULL) == 0) {
		pthread_detach(thread);
		pool.started++;
		pool.starting++;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void workers_add(struct work_group *group, void (*run)(void *), void *argument)
{
	unsigned count = workers_count();

	pthread_mutex_lock(&pool.lock);
	group->unfinished++;
	*ARRAY_PUSH(pool.queue) = (struct work){ group, run, argument };
	if (pool.queue.count > pool.idle && pool.started + 1 < count)
		start_thread();
	pthread_mutex_unlock(&pool.lock);
	if (count > 1) {
		pthread_cond_signal(&pool.has_work);
		pthread_cond_broadcast(&pool.has_moved);
	}
}

void workers_wait(struct work_group *group)
{
	pthread_mutex_lock(&pool.lock);
	while (group->unfinished) {
		if (pool.queue.count) {
			/* If the group has none, the oldest of all. */
			run_work(find_work(group) % pool.queue.count);
			continue;
		}
		pool.waiting++;
		pthread_cond_wait(&pool.has_moved, &pool.lock);
		pool.waiting--;
	}
	pthread_mutex_unlock(&pool.lock);
}

void workers_wait_only(struct work_group *group)
{
	pthread_mutex_lock(&pool.lock);
	while (group->unfinished) {
		size_t at = find_work(group);

		if (at < pool.queue.count)
			run_work(at);
		else
			pthread_cond_wait(&pool.has_moved, &pool.lock);
	}
	pthread_mutex_unlock(&pool.lock);
}

void workers_run_each(void (*run)(void *), void *items, size_t count, size_t size)
{
	struct work_group group = { 0 };

	for (size_t i = 1; i < count; i++)
		workers_add(&group, run, (char *)items + i * size);
	if (count)
		run(items);
	workers_wait(&group);
}
