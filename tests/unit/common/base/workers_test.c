#include "common/base/workers.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/suite.h"

struct range {
	long from, to, sum;
};

static void add_up(void *argument)
{
	struct range *range = argument;
	long middle = (range->from + range->to) / 2;
	struct range halves[] = { { range->from, middle, 0 }, { middle, range->to, 0 } };

	if (range->to - range->from == 1) {
		range->sum = range->from;
		return;
	}
	workers_run_each(add_up, halves, 2, sizeof(*halves));
	range->sum = halves[0].sum + halves[1].sum;
}

static void work_may_wait_for_more_work(void)
{
	unsigned before = workers_count();

	for (unsigned count = 1; count <= 8; count *= 2) {
		struct range range = { 0, 300, 0 };

		workers_set_count(count);
		add_up(&range);
		ASSERT_INT(range.sum, 299 * 300 / 2);
	}
	workers_set_count(before);
}

static void meet(void *argument)
{
	pthread_barrier_wait(*(pthread_barrier_t **)argument);
}

/* It returns only if four pieces of work run at once. */
static void meet_in_fours(void)
{
	pthread_barrier_t barrier, *items[] = { &barrier, &barrier, &barrier, &barrier };

	pthread_barrier_init(&barrier, NULL, 4);
	workers_run_each(meet, items, 4, sizeof(pthread_barrier_t *));
	pthread_barrier_destroy(&barrier);
}

static void all_threads_work_at_once_and_a_child_gets_its_own(void)
{
	unsigned before = workers_count();
	int status = -1;

	workers_set_count(4);
	meet_in_fours();

	pid_t child = fork();

	if (!child) {
		alarm(60);
		meet_in_fours();
		_exit(0);
	}
	waitpid(child, &status, 0);
	ASSERT_INT(status, 0);
	workers_set_count(before);
}

SUITE("workers", TEST(work_may_wait_for_more_work),
      TEST(all_threads_work_at_once_and_a_child_gets_its_own));
