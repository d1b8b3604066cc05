/*
 * pool KIND THREADS MS: threads named worker-N that each do MS of work.
 *	even     apart
 *	shared   from one queue, so that they end together on any machine
 *	uneven   the last does four times as much
 *	locked   under one mutex
 *	barrier  in rounds, where the last does three times as much
 *	pinned   all on one CPU
 *	phases   twice, with a serial part between
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "tests/workloads/work.h"

#define MAX_THREADS 256

struct pool {
	const char *kind;
	long count, work_us;
	int cpu;
	pthread_mutex_t lock;
	pthread_barrier_t barrier;
	atomic_long shared_us; /* taken from the queue so far */
};

struct worker {
	struct pool *pool;
	pthread_t thread;
	long number;
};

static int is(const struct pool *pool, const char *kind)
{
	return strcmp(pool->kind, kind) == 0;
}

static void *work(void *argument)
{
	const struct worker *worker = argument;
	struct pool *pool = worker->pool;
	int is_last = worker->number == pool->count - 1;
	char name[32];
	cpu_set_t one;

	snprintf(name, sizeof(name), "worker-%ld", worker->number);
	pthread_setname_np(pthread_self(), name);
	CPU_ZERO(&one);
	CPU_SET(pool->cpu, &one);
	if (is(pool, "pinned"))
		sched_setaffinity(0, sizeof(one), &one);
	if (is(pool, "shared")) {
		while (atomic_fetch_add(&pool->shared_us, 1000) < pool->count * pool->work_us)
			burn_us(1000);
		return NULL;
	}
	for (long done = 0; done < pool->work_us; done += 1000) {
		if (is(pool, "locked")) {
			pthread_mutex_lock(&pool->lock);
			burn_us(900);
			pthread_mutex_unlock(&pool->lock);
			burn_us(100);
		} else if (is(pool, "barrier")) {
			burn_us(is_last ? 3000 : 1000);
			pthread_barrier_wait(&pool->barrier);
		} else {
			burn_us(is_last && is(pool, "uneven") ? 4000 : 1000);
		}
	}
	return NULL;
}

static void run(struct pool *pool)
{
	struct worker workers[MAX_THREADS];
	const long count = pool->count;

	for (long i = 0; i < count; i++) {
		workers[i] = (struct worker){ .pool = pool, .number = i };
		must(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0, "thread");
	}
	for (long i = 0; i < count; i++)
		pthread_join(workers[i].thread, NULL);
}

int main(int argc, char **argv)
{
	struct pool pool = { argv[1], number_at(argc, argv, 2, 2),
			     1000 * number_at(argc, argv, 3, 200), sched_getcpu(),
			     .lock = PTHREAD_MUTEX_INITIALIZER };

	must(argc > 1 && pool.count > 0 && pool.count <= MAX_THREADS, "usage");
	pthread_barrier_init(&pool.barrier, NULL, pool.count);
	run(&pool);
	if (is(&pool, "phases")) {
		burn_us(2 * pool.work_us);
		run(&pool);
	}
	return 0;
}
