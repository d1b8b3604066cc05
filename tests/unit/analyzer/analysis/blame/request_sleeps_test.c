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
	ASSERT_ROWS(store, "SELECT obstructed_ns, doubtful_ns > 0 " WORKERS, "0|1");
}

static void ticks_to_a_process_that_never_asks_are_in_doubt_and_no_finding(void)
{
	AUTO(store)
	struct store *store = workers("work 1ms~90%", "forever; receive out; work 1us; end");

	ASSERT_ROWS(store, FINDINGS, "");
	ASSERT_ROWS(store, "SELECT obstructed_ns, 2 * doubtful_ns > idle_ns " WORKERS, "0|1");
}

/* A listener queues the requests for two workers, each of whose calls takes 10 ms. */
static struct store *proxy(const char *calls, const char *client)
{
	AUTO(mem)
	char *script = mem_printf(
		"cpus 4\nattach 2s\nqueue in 99\nqueue job 99\nqueue out 99\n"
		"server: thread one; thread two; forever; receive in; work 5us; send job; end\n"
		"[one] worker-1: forever; receive job; repeat %s; send ask1; receive said1; work "
		"20us; end; send out; end\n"
		"[two] worker-2: forever; receive job; repeat %s; send ask2; receive said2; work "
		"20us; end; send out; end\n"
		"outside db1: forever; receive ask1; sleep 10ms~10%%; send said1; end\n"
		"outside db2: forever; receive ask2; sleep 10ms~10%%; send said2; end\n"
		"outside client: repeat %s; send in; end; forever; receive out; work 1us; send in; "
		"end\n",
		calls, calls, client);

	return simulated_load(script);
}

static void a_pool_that_waits_for_its_calls_with_a_backlog_is_full(void)
{
	AUTO(store) struct store *one_call = proxy("1", "8");
	AUTO(store) struct store *two_calls = proxy("2", "8");
	AUTO(store) struct store *one_client = proxy("1", "1");

	ASSERT_ROWS(one_call, FINDINGS, "saturated|1");
	ASSERT_ROWS(one_call, "SELECT obstruction, obstructed_ns > 3.4e9 " WORKERS, "call|1");
	ASSERT_ROWS(two_calls, FINDINGS, "saturated|1");
	ASSERT_ROWS(one_client, FINDINGS, "");
}

/* One call is under way throughout. Up to 16 tell who the client is, and 4 of each worker the
 * callee. */
static void a_call_is_no_headroom_in_a_pool_that_is_not_full(void)
{
	AUTO(store) struct store *store = proxy("1", "1");

	ASSERT_ROWS(store, "SELECT obstruction, obstructed_ns BETWEEN 1.75e9 AND 2e9 " WORKERS,
		    "call|1");
}

static void waits_for_a_client_and_a_callee_in_turn_are_in_doubt(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 4\nattach 2s\nserver: thread one; thread two; join\n"
		"[one] worker-1: forever; receive in1; send ask1; receive said1; send out1; end\n"
		"[two] worker-2: forever; receive in2; send ask2; receive said2; send out2; end\n"
		"outside db1: forever; receive ask1; sleep 10ms~10%; send said1; end\n"
		"outside db2: forever; receive ask2; sleep 10ms~10%; send said2; end\n"
		"outside client1: forever; send in1; receive out1; sleep 3ms~10%; end\n"
		"outside client2: forever; send in2; receive out2; sleep 3ms~10%; end\n");

	ASSERT_ROWS(store, FINDINGS, "");
	ASSERT_ROWS(store, "SELECT obstructed_ns, 2 * doubtful_ns > idle_ns " WORKERS, "0|1");
}

/*
 * Each long wait of these is for its own client, whom it has just answered. With a logger that
 * answers, the story is the mirror image of the one above, and as much in doubt.
 */
static void a_wait_for_a_client_is_no_call_whatever_else_the_thread_does(void)
{
	static const char *const deeds[] = { "send log", "send log; receive logged" };

	for (size_t i = 0; i < LENGTH_OF(deeds); i++) {
		AUTO(mem)
		char *script = mem_printf(
			"cpus 4\nattach 2s\nqueue logged 9999\nserver: thread one; thread two; "
			"join\n"
			"[one] worker-1: forever; receive in1; work 50us; %s; send out1; end\n"
			"[two] worker-2: forever; receive in2; work 50us; %s; send out2; end\n"
			"outside client1: forever; send in1; receive out1; sleep 10ms~10%%; end\n"
			"outside client2: forever; send in2; receive out2; sleep 10ms~10%%; end\n"
			"outside logger: forever; receive log; work 100us; send logged; end\n",
			deeds[i], deeds[i]);
		AUTO(store) struct store *store = simulated_load(script);

		ASSERT_ROWS(store, "SELECT obstructed_ns, doubtful_ns > 0 " WORKERS,
			    i ? "0|1" : "0|0");
	}
}

/*
 * In the second story the workers poll the cache, and nobody gets a reply. But they may as well
 * answer the cache's requests; or, with one socket for all, fetch jobs from it and sleep in each.
 */
static void a_brief_call_in_each_round_does_not_make_a_worker_free(void)
{
	static const char script[] =
		"cpus 4\nattach 2s\nqueue in 99\nqueue out 99\nserver: repeat 2; thread worker; "
		"end; join\n"
		"worker-{}: forever; %s; send ask; receive said; sleep 20ms~10%%; work 100us; %s; "
		"end\n"
		"outside cache: forever; receive ask; work 50us; send said; end\n"
		"outside client: sleep 350ms; repeat 8; send in; end; forever; receive out; work "
		"1us; send in; end\n";
	AUTO(mem) char *serving = mem_printf(script, "receive in", "send out");
	AUTO(mem) char *polling = mem_printf(script, "work 1us", "work 1us");
	AUTO(mem)
	char *connected =
		mem_printf(script, "stack poll; on socket read 127.0.0.1:6379", "work 1us");
	AUTO(store) struct store *full = simulated_load(serving);
	AUTO(store) struct store *unsure = simulated_load(polling);
	AUTO(store) struct store *sampled = simulated_load(connected);

	ASSERT_ROWS(full, FINDINGS, "saturated|1");
	ASSERT_ROWS(unsure, "SELECT verdict FROM verdict", "cannot_tell");
	ASSERT_ROWS(sampled, "SELECT verdict FROM verdict", "cannot_tell");
}

/* Three calls of 10 ms are under way throughout, each to whichever of the callee's processes is
 * free. */
static void a_callee_s_forked_processes_are_one_callee(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 8\nattach 2s\nqueue in 99\nqueue job 99\nqueue out 99\nqueue ask 99\nqueue "
		"said 99\n"
		"server: repeat 6; thread worker; end; forever; receive in; work 5us; send job; "
		"end\n"
		"worker-{}: forever; receive job; send ask; receive said; work 20us; send out; "
		"end\n"
		"outside db: repeat 5; spawn backend; end; join\n"
		"[backend] db: forever; receive ask; sleep 10ms~10%; send said; end\n"
		"outside client: repeat 3; send in; end; forever; receive out; work 1us; send in; "
		"end\n");

	ASSERT_ROWS(store, "SELECT obstruction, obstructed_ns BETWEEN 5.5e9 AND 6e9 " WORKERS,
		    "call|1");
}

SUITE("request_sleeps", TEST(a_callee_s_forked_processes_are_one_callee),
      TEST(a_brief_call_in_each_round_does_not_make_a_worker_free),

      TEST(a_pool_that_waits_for_its_calls_with_a_backlog_is_full),
      TEST(a_call_is_no_headroom_in_a_pool_that_is_not_full),
      TEST(waits_for_a_client_and_a_callee_in_turn_are_in_doubt),
      TEST(a_wait_for_a_client_is_no_call_whatever_else_the_thread_does),
      TEST(a_pool_that_sleeps_in_each_request_of_a_backlog_is_full),
      TEST(a_far_longer_sleep_after_the_backlog_is_idle),
      TEST(a_brief_wait_for_its_own_process_does_not_make_a_worker_free),
      TEST(workers_that_answer_together_are_all_full),
      TEST(a_pool_that_waits_for_each_request_is_not),
      TEST(ticks_to_a_process_that_never_asks_are_in_doubt_and_no_finding));
