#include "tests/unit/analyzer/stories.h"

#define FINDINGS "SELECT kind, cost_ns > 1.6e9 FROM finding"
#define WORKERS "FROM pool WHERE name = 'worker'"

/* Two seconds of two workers, whose every round takes 20 ms of sleep. */
static struct store *workers(const char *round, const char *client)
{
	AUTO(mem)
	char *script =
		mem_printf("cpus 4\nattach 2s\nqueue in 99\nqueue out 99\n"
			   "server: repeat 2; thread worker; end; join\n"
			   "worker-{}: forever; %s; sleep 20ms~10%%; work 100us; send out; end\n"
			   "outside client: %s\n",
			   round, client);

	return simulated_load(script);
}

/* From 150 ms into the recording, eight requests are under way and neither worker is free. */
static void a_pool_that_sleeps_in_each_request_of_a_backlog_is_full(void)
{
	AUTO(store)
	struct store *store = workers("receive in", "sleep 350ms; repeat 8; send in; end; "
						    "forever; receive out; work 1us; send in; end");

	ASSERT_ROWS(store, FINDINGS, "saturated|1");
	ASSERT_ROWS(store, "SELECT obstruction, obstructed_ns > 3.4e9 " WORKERS, "sleep|1");
}

/* The backlog lasts from 150 ms to about 550 ms. The sleep after it is a timeout. */
static void a_far_longer_sleep_after_the_backlog_is_idle(void)
{
	AUTO(store)
	struct store *store =
		workers("timeout 1s; receive in", "sleep 350ms; repeat 40; send in; end; "
						  "forever; receive out; work 1us; end");

	ASSERT_ROWS(store, "SELECT obstructed_ns BETWEEN 600e6 AND 800e6 " WORKERS, "1");
}

/* The listener takes 50 us to hand each request over, so every round has a wait for it. */
static void a_brief_wait_for_its_own_process_does_not_make_a_worker_free(void)
{
	AUTO(store)
	struct store *store = simulated_load("cpus 4\nattach 2s\nqueue in 99\nqueue out 99\n"
					     "server: repeat 2; thread worker; end; forever; "
					     "receive ready; receive in; work 50us; send job; end\n"
					     "worker-{}: forever; send ready; receive job; sleep "
					     "20ms~10%; work 100us; send out; end\n"
					     "outside client: sleep 350ms; repeat 8; send in; end; "
					     "forever; receive out; work 1us; send in; end\n");

	ASSERT_ROWS(store, FINDINGS, "saturated|1");
}

static void workers_that_answer_together_are_all_full(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 8\nattach 2s\nqueue in 99\nqueue out 99\nserver: repeat 4; thread worker; "
		"end; join\n"
		"worker-{}: forever; receive in; sleep 20ms; work 100us; send out; end\n"
		"outside client: sleep 350ms; repeat 16; send in; end; forever; receive out; work "
		"1us; send in; end\n");

	ASSERT_ROWS(store, FINDINGS, "saturated|1");
}

static void a_pool_that_waits_for_each_request_is_not(void)
{
	AUTO(store)
	struct store *store =
		workers("receive in", "forever; sleep 30ms; send in; receive out; end");

	ASSERT_ROWS(store, FINDINGS, "");
	ASSERT_ROWS(store, "SELECT obstructed_ns, doubtful_ns " WORKERS, "0|0");
}

static void ticks_to_a_process_that_never_asks_are_in_doubt_and_no_finding(void)
{
	AUTO(store)
	struct store *store = workers("work 1ms~90%", "forever; receive out; work 1us; end");

	ASSERT_ROWS(store, FINDINGS, "");
	ASSERT_ROWS(store, "SELECT obstructed_ns, 2 * doubtful_ns > idle_ns " WORKERS, "0|1");
}

SUITE("request_sleeps", TEST(a_pool_that_sleeps_in_each_request_of_a_backlog_is_full),
      TEST(a_far_longer_sleep_after_the_backlog_is_idle),
      TEST(a_brief_wait_for_its_own_process_does_not_make_a_worker_free),
      TEST(workers_that_answer_together_are_all_full),
      TEST(a_pool_that_waits_for_each_request_is_not),
      TEST(ticks_to_a_process_that_never_asks_are_in_doubt_and_no_finding));
