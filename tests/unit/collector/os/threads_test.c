#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

#include "collector/os/threads.h"
#include "tests/unit/suite.h"

static void run_thread(void *(*run)(void *), void *argument)
{
	struct movable_thread thread = { 0 };

	if (thread_start(&thread.id, "percept-test", run, argument, &(struct error){ 0 }) < 0)
		abort();
	thread_join(&thread);
}

static void *read_mask(void *mask)
{
	pthread_sigmask(SIG_SETMASK, NULL, mask);
	return NULL;
}

static void a_new_thread_blocks_signals_and_its_starter_does_not(void)
{
	sigset_t before, inside, after;

	read_mask(&before);
	run_thread(read_mask, &inside);
	read_mask(&after);
	CU_ASSERT(sigismember(&inside, SIGINT) && sigismember(&inside, SIGTERM));
	ASSERT_INT(sigismember(&after, SIGTERM), sigismember(&before, SIGTERM));
}

static void *pin_and_move(UNUSED void *argument)
{
	struct movable_thread self = { .id = pthread_self() };
	int cpu = sched_getcpu();

	CU_ASSERT(thread_pin(self.id, -1));

	struct cpulist all = thread_affinity(0);

	CU_ASSERT(thread_pin(self.id, cpu));

	struct cpulist pinned = thread_affinity(0);

	CU_ASSERT(cpulist_count(&pinned) == 1 && cpulist_has(&pinned, cpu));
	CU_ASSERT_FALSE(thread_pin(self.id, MAX_CPUS - 1));
	thread_move(&self, cpu);

	struct cpulist moved = thread_affinity(0);

	ASSERT_INT(cpulist_count(&moved), cpulist_count(&all));
	CU_ASSERT_FALSE(self.is_moving);
	return NULL;
}

static void a_pin_lasts_and_a_move_leaves_none(void)
{
	run_thread(pin_and_move, NULL);
}

static void *raise_and_lower(UNUSED void *argument)
{
	enum priority priority = thread_raise_priority();

	ASSERT_INT((sched_getscheduler(0) & ~SCHED_RESET_ON_FORK) == SCHED_FIFO,
		   priority == PRIORITY_REAL_TIME);
	if (priority == PRIORITY_NICE)
		ASSERT_INT(getpriority(PRIO_PROCESS, gettid()), -20);
	thread_lower_priority();
	ASSERT_INT(sched_getscheduler(0) & ~SCHED_RESET_ON_FORK, SCHED_OTHER);
	return NULL;
}

static void the_priority_reported_is_the_one_that_the_kernel_gave(void)
{
	run_thread(raise_and_lower, NULL);
}

SUITE("threads", TEST(a_new_thread_blocks_signals_and_its_starter_does_not),
      TEST(a_pin_lasts_and_a_move_leaves_none),
      TEST(the_priority_reported_is_the_one_that_the_kernel_gave));
