#include "common/base/job_thread.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "common/base/mem.h"

/* So a small task never pays for a thread. */
#define JOBS_BEFORE_THREAD 8
#define QUEUE_JOBS 64

struct helper {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool has_thread, is_closing;
	uint64_t posted, done;
	struct job {
		void (*run)(void *);
		void *argument;
	} queue[QUEUE_JOBS];
};

bool helper_has_cpu(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) < 0 || CPU_COUNT(&cpus) > 1;
}

struct helper *helper_new(void)
{
	struct helper *helper = mem_new(1, sizeof(*helper));

	pthread_mutex_init(&helper->lock, NULL);
	pthread_cond_init(&helper->changed, NULL);
	return helper;
}

void helper_free(struct helper *helper)
{
	if (!helper)
		return;
	if (helper->has_thread) {
		pthread_mutex_lock(&helper->lock);
		helper->is_closing = true;
		pthread_mutex_unlock(&helper->lock);
		pthread_cond_broadcast(&helper->changed);
		pthread_join(helper->thread, NULL);
	}
	pthread_cond_destroy(&helper->changed);
	pthread_mutex_destroy(&helper->lock);
	free(helper);
}

static void *serve(void *argument)
{
	struct helper *helper = argument;

	pthread_mutex_lock(&helper->lock);
	while (helper->done < helper->posted || !helper->is_closing) {
		if (helper->done == helper->posted) {
			pthread_cond_wait(&helper->changed, &helper->lock);
			continue;
		}

		struct job job = helper->queue[helper->done % QUEUE_JOBS];

		pthread_mutex_unlock(&helper->lock);
		job.run(job.argument);
		pthread_mutex_lock(&helper->lock);
		helper->done++;
		pthread_cond_broadcast(&helper->changed);
	}
	pthread_mutex_unlock(&helper->lock);
	return NULL;
}

static void try_thread(struct helper *helper)
{
	sigset_t all, before;

	if (!helper_has_cpu())
		return;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	helper->has_thread = pthread_create(&helper->thread, NULL, serve, helper) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

uint64_t helper_post(struct helper *helper, void (*run)(void *), void *argument)
{
	if (helper->posted == JOBS_BEFORE_THREAD)
		try_thread(helper);
	if (!helper->has_thread) {
		run(argument);
		return helper->done = ++helper->posted;
	}
	if (helper->posted >= QUEUE_JOBS)
		helper_wait(helper, helper->posted - QUEUE_JOBS + 1);
	pthread_mutex_lock(&helper->lock);
	helper->queue[helper->posted++ % QUEUE_JOBS] = (struct job){ run, argument };
	pthread_mutex_unlock(&helper->lock);
	pthread_cond_broadcast(&helper->changed);
	return helper->posted;
}

void helper_wait(struct helper *helper, uint64_t ticket)
{
	pthread_mutex_lock(&helper->lock);
	while (helper->done < ticket)
		pthread_cond_wait(&helper->changed, &helper->lock);
	pthread_mutex_unlock(&helper->lock);
}
