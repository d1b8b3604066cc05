#include "common/base/job_thread.h"

#include <pthread.h>

#include "tests/unit/suite.h"

/* Many times what the queue holds. */
#define JOBS 1000

struct task {
	int *finished;
	int place; /* among the finished jobs, from 1 */
	pthread_t thread;
};

static void run(void *argument)
{
	struct task *job = argument;

	job->place = ++*job->finished;
	job->thread = pthread_self();
}

static void jobs_run_in_order_and_all_finish(void)
{
	struct job_thread *thread = job_thread_new();
	struct task jobs[JOBS];
	int finished = 0;

	for (int i = 0; i < JOBS; i++) {
		jobs[i] = (struct task){ .finished = &finished };

		uint64_t ticket = job_thread_post(thread, run, &jobs[i]);

		if (i % 300 == 0) {
			job_thread_wait(thread, ticket);
			ASSERT_INT(jobs[i].place, i + 1);
		}
	}
	job_thread_free(thread);
	for (int i = 0; i < JOBS; i++)
		ASSERT_INT(jobs[i].place, i + 1);
	CU_ASSERT(pthread_equal(jobs[0].thread, pthread_self()));
	ASSERT_INT(!pthread_equal(jobs[JOBS - 1].thread, pthread_self()), job_thread_has_cpu());
}

static void a_pair_runs_on_two_threads_where_there_are_two_cpus(void)
{
	int finished[2] = { 0 };
	struct task pair[] = { { .finished = &finished[0] }, { .finished = &finished[1] } };

	job_run_pair((struct job){ run, &pair[0] }, (struct job){ run, &pair[1] });
	ASSERT_INT(finished[0] + finished[1], 2);
	ASSERT_INT(!pthread_equal(pair[0].thread, pair[1].thread), job_thread_has_cpu());
}

SUITE("job_thread", TEST(jobs_run_in_order_and_all_finish),
      TEST(a_pair_runs_on_two_threads_where_there_are_two_cpus));
