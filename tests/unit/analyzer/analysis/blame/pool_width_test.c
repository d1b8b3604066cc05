#include "tests/unit/analyzer/analysis/diagnosed.h"
#include "tests/unit/analyzer/sampled.h"

#define HEADROOM                                                                               \
	"SELECT round(idle_ns * 10.0 / (running_ns + runnable_ns + obstructed_ns + idle_ns)) " \
	"FROM pool WHERE name = 'handler'"

/* Each request takes 10 ms. */
static struct store *serve(int cpus, const char *interval, const char *start)
{
	AUTO(mem)
	char *script = mem_printf("cpus %d\nattach 2s\nrequests q %s\nqueue q 1000\n"
				  "server: forever; receive q; %s handler; end\n"
				  "handler: work 10ms~30%%\n",
				  cpus, interval, start);

	return simulated_load(script);
}

/* Two of ten CPUs are at work. */
static void a_thread_for_each_request_has_the_idle_cpus_for_headroom(void)
{
	AUTO(store) struct store *store = serve(10, "5ms", "background");

	ASSERT_ROWS(store, "SELECT verdict FROM verdict", "healthy");
	ASSERT_ROWS(store, HEADROOM, "8.0");
}

static void it_is_saturated_once_the_cpus_are_full(void)
{
	AUTO(store) struct store *store = serve(2, "4ms", "background");

	ASSERT_ROWS(store, "SELECT kind, text GLOB '*handler*' FROM finding", "saturated|1");
	ASSERT_ROWS(store, HEADROOM, "0.0");
}

static void or_once_its_limit_is_reached(void)
{
	AUTO(store) struct store *store = serve(16, "2ms", "slots 3; thread");

	ASSERT_ROWS(store, "SELECT kind, text GLOB 'the pool of up to 3 *' FROM finding",
		    "saturated|1");
}

/* Two of four slots are taken. */
static void a_limit_that_is_met_now_and_then_sets_the_headroom(void)
{
	AUTO(store) struct store *store = serve(16, "5ms", "slots 4; spawn");

	ASSERT_ROWS(store, "SELECT verdict FROM verdict", "healthy");
	ASSERT_ROWS(store, HEADROOM, "5.0");
}

/* Some are at work as the recording begins, and some wait for most of their lives. */
static void the_threads_of_all_requests_are_one_pool(void)
{
	AUTO(store)
	struct store *store = simulated_load("cpus 8\nattach 2s\nrequests q 5ms\nqueue q 1000\n"
					     "server: forever; receive q; background handler; end\n"
					     "[handler] server: work 200us; disk 20ms~90%\n");

	ASSERT_ROWS(store, "SELECT threads > 300 FROM pool ORDER BY threads", "0 1");
}

/* Each of two workers works for 1 ms, and waits 9 for the keeper. */
static void a_stack_tells_a_wait_for_an_unlike_thread_s_lock(void)
{
	static const char script[] =
		"cpus 8\nattach 2s\nserver: thread keeper; thread worker; thread worker; join\n"
		"keeper: forever; sleep 10ms; send q; send q; end\n"
		"worker: forever; stack serve > libc.so.6!%s; receive q; stack serve; work 1ms; "
		"end\n";
	AUTO(mem) char *at_lock = mem_printf(script, "pthread_rwlock_rdlock");
	AUTO(mem) char *at_queue = mem_printf(script, "pthread_cond_wait");
	AUTO(store) struct store *lock = simulated_load(at_lock);
	AUTO(store) struct store *queue = simulated_load(at_queue);

	ASSERT_ROWS(lock, "SELECT kind FROM finding", "lock_contention");
	ASSERT_ROWS(queue, "SELECT verdict FROM verdict", "healthy");
}

/* A thread waits 10 us for a mutex, and 30 us later begins to wait for work, with no sample. */
static void a_brief_wait_s_stack_is_not_that_of_the_next(void)
{
	STORY(LINE(0, "task", ",'tid':1,'pid':1,'name':'keeper'"),
	      LINE(0, "task", ",'tid':2,'pid':1,'name':'worker'"), SWITCH(0, 0, "R", 1),
	      SWITCH(0, 1, "R", 2), SWITCH("1000us", 1, "S", 0),
	      BLOCKED_IN("1001us", 2, "'__lll_lock_wait'", ""), WAKE("1010us", 0, 2),
	      SWITCH("1012us", 1, "R", 2), SWITCH("1040us", 1, "S", 0), WAKE("900ms", 0, 2),
	      SWITCH("900ms", 1, "R", 2), END("1s"));

	ASSERT_ROWS(store, "SELECT sum(obstructed_ns) FROM pool", "10000");
}

SUITE("pool_width", TEST(a_brief_wait_s_stack_is_not_that_of_the_next),
      TEST(the_threads_of_all_requests_are_one_pool),
      TEST(a_stack_tells_a_wait_for_an_unlike_thread_s_lock),
      TEST(a_thread_for_each_request_has_the_idle_cpus_for_headroom),
      TEST(it_is_saturated_once_the_cpus_are_full), TEST(or_once_its_limit_is_reached),
      TEST(a_limit_that_is_met_now_and_then_sets_the_headroom));
