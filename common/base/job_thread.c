#include "common/base/job_thread.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "common/base/mem.h"

/* The first jobs run on the caller's thread, so that a small task never starts one. */
#define JOBS_BEFORE_THREAD 8
#define QUEUE_JOBS 64

struct job_thread {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	bool has_thread, is_closing;
	uint64_t posted, done;
	struct job queue[QUEUE_JOBS];
};

bool job_thread_has_cpu(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) < 0 || CPU_COUNT(&cpus) > 1;
}

struct job_thread *job_thread_new(void)
{
	struct job_thread *jobs = mem_new(1, sizeof(*jobs));

	pthread_mutex_init(&jobs->lock, NULL);
	pthread_cond_init(&jobs->changed, NULL);
	return jobs;
}

void job_thread_free(struct job_thread *jobs)
{
	if (!jobs)
		return;
	if (jobs->has_thread) {
		pthread_mutex_lock(&jobs->lock);
		jobs->is_closing = true;
		pthread_mutex_unlock(&jobs->lock);
		pthread_cond_broadcast(&jobs->changed);
		pthread_join(jobs->thread, NULL);
	}
	pthread_cond_destroy(&jobs->changed);
	pthread_mutex_destroy(&jobs->lock);
	free(jobs);
}

static void *serve(void *argument)
{
	struct job_thread *jobs = argument;

	pthread_mutex_lock(&jobs->lock);
	while (jobs->done < jobs->posted || !jobs->is_closing) {
		if (jobs->done == jobs->posted) {
			pthread_cond_wait(&jobs->changed, &jobs->lock);
			continue;
		}

		struct job job = jobs->queue[jobs->done % QUEUE_JOBS];

		pthread_mutex_unlock(&jobs->lock);
		job.run(job.argument);
		pthread_mutex_lock(&jobs->lock);
		jobs->done++;
		pthread_cond_broadcast(&jobs->changed);
	}
	pthread_mutex_unlock(&jobs->lock);
	return NULL;
}

static void try_thread(struct job_thread *jobs)
{
	sigset_t all, before;

	if (!job_thread_has_cpu())
		return;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	jobs->has_thread = pthread_create(&jobs->thread, NULL, serve, jobs) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

uint64_t job_thread_post(struct job_thread *jobs, void (*run)(void *), void *argument)
{
	if (jobs->posted == JOBS_BEFORE_THREAD)
		try_thread(jobs);
	if (!jobs->has_thread) {
		run(argument);
		return jobs->done = ++jobs->posted;
	}
	if (jobs->posted >= QUEUE_JOBS)
		job_thread_wait(jobs, jobs->posted - QUEUE_JOBS + 1);
	pthread_mutex_lock(&jobs->lock);
	jobs->queue[jobs->posted++ % QUEUE_JOBS] = (struct job){ run, argument };
	pthread_mutex_unlock(&jobs->lock);
	pthread_cond_broadcast(&jobs->changed);
	return jobs->posted;
}

void job_thread_wait(struct job_thread *jobs, uint64_t ticket)
{
	pthread_mutex_lock(&jobs->lock);
	while (jobs->done < ticket)
		pthread_cond_wait(&jobs->changed, &jobs->lock);
	pthread_mutex_unlock(&jobs->lock);
}

void job_run_pair(struct job first, struct job second)
{
	AUTO(job_thread) struct job_thread *jobs = job_thread_new();

	try_thread(jobs);
	job_thread_post(jobs, second.run, second.argument);
	first.run(first.argument);
}
