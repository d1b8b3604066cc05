#include "tests/unit/analyzer/stories.h"

#define FINDINGS "SELECT kind, round(cost_ns / 5e7) * 50 FROM finding"
#define TOOLS "[try] test: work 100us\nsleep 0.25: work 100us; sleep 250ms\n"
#define TWO_TRIES "repeat 2; spawn try; slots 2; spawn sleep; slots 2; end; spawn try; slots 2; "

/*
 * The helper ends at 600 ms, and the script goes on at 750. On four CPUs the helper would take 150.
 * Its tries all fare alike, so the loop may only count.
 */
static void a_loop_of_sleeps_waits_for_the_helper_that_ends_in_the_last(void)
{
	AUTO(store)
	struct store *store = simulated_load("cpus 4\nsh: spawn helper; " TWO_TRIES
					     "spawn sleep; join; spawn try; join; work 100us\n"
					     "helper: work 600ms\n" TOOLS);

	ASSERT_ROWS(store, FINDINGS, "serial|450.0 sleep_polling|150.0");
	ASSERT_ROWS(store, "SELECT suggestion GLOB '*assumes*' FROM finding", "1 0");
}

static void a_heartbeat_that_goes_on_is_not_what_it_waits_for(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 4\nsh: spawn beat; " TWO_TRIES "spawn sleep; slots 2; work 100us\n"
		"beat: forever; spawn date; join; spawn nap; join; end\n"
		"date: work 100us\n[nap] sleep 0.1: sleep 100ms\n" TOOLS);

	ASSERT_ROWS(
		store,
		"SELECT count(*) FROM critical_path JOIN thread USING (utid) WHERE name = 'date'",
		"0");
}

/* The server is ready after 150 of the sleep's 250 ms. */
static void a_sleep_before_a_server_s_first_request_waits_for_its_start_up(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 1\nsh: spawn server; spawn sleep; slots 2; spawn curl; slots 2; work 100us\n"
		"server: work 150ms; forever; receive in; work 100us; send out; end\n"
		"curl: work 100us; send in; receive out; work 100us\n" TOOLS);

	ASSERT_ROWS(store, FINDINGS, "sleep_polling|100.0");
}

/* Six recipes of 200 ms would take 600 in two slots. The first loses the lock to the five others.
 */
static void a_recipe_that_tries_for_a_lock_waits_for_its_holders(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"make -j2: spawn loser; repeat 5; slots 2; spawn holder; end; join; work 100us\n"
		"[loser] sh: repeat 21; spawn vain; join; spawn sleep; join; end; spawn mkdir; "
		"join; spawn gzip; join; work 100us\n"
		"[holder] sh: spawn mkdir; join; spawn gzip; join; work 100us\n"
		"[vain] mkdir: work 100us; exit 1\nmkdir: work 100us\ngzip: work 204ms\nsleep "
		"0.05: work 100us; sleep 50ms\n");

	ASSERT_ROWS(store,
		    "SELECT kind, cost_ns BETWEEN 550e6 AND 650e6 FROM finding WHERE rank = 1",
		    "lock_contention|1");
}

/* No try follows the last sleep. Without the 750 ms of sleeps, the helper would run beside the
 * rest. */
static void a_paced_loop_does_not_wait_for_a_helper_that_ends_by_chance(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 2\nsh: spawn helper; " TWO_TRIES
			       "spawn sleep; slots 2; join; spawn unit; join; work 100us\n"
			       "helper: work 600ms\nunit: disk 1ms; work 700ms\n" TOOLS);

	ASSERT_ROWS(store, FINDINGS " WHERE kind = 'sleep_polling'", "sleep_polling|750.0");
}

/* The server has started up after 600 ms. The last try is the first that succeeds. */
static void a_helper_that_begins_to_wait_may_be_what_was_polled_for(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 4\nsh: spawn server; repeat 3; spawn no; slots 2; spawn "
			       "sleep; slots 2; end; spawn yes; "
			       "slots 2; work 100us\nserver: work 600ms; receive never\n"
			       "[no] grep: work 100us; exit 1\n[yes] grep: work 100us\n" TOOLS);

	ASSERT_ROWS(store, FINDINGS, "serial|450.0 sleep_polling|150.0");
	ASSERT_ROWS(store, "SELECT sum(suggestion GLOB '*assumes*') FROM finding", "0");
}

/* The server's wait times out twice before its client is born. Without the sleep, 50 ms are left.
 */
static void a_server_s_timeouts_are_no_delays_in_a_replay(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 1\nsh: spawn server; spawn sleep; slots 2; spawn curl; slots 2; work 100us\n"
		"server: work 50ms; timeout 80ms; forever; receive in; work 100us; send out; end\n"
		"curl: work 100us; send in; receive out; work 100us\n" TOOLS);

	ASSERT_ROWS(store, FINDINGS, "sleep_polling|200.0");
	ASSERT_ROWS(store, "SELECT round(baseline_ns / 5e7) * 50 FROM whatif WHERE cpus = 1",
		    "250.0");
}

/*
 * The third try looks at 520 ms and takes 10, in which the helper ends. So all of the last sleep is
 * in vain, and on four CPUs the helper would take 131.
 */
static void a_helper_may_end_just_after_a_try_has_looked(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 4\nsh: spawn helper; repeat 3; spawn no; slots 2; spawn sleep; slots 2; end; "
		"spawn yes; join; work 100us\nhelper: work 526ms\n"
		"[no] grep: work 10ms; exit 1\n[yes] grep: work 100us\n" TOOLS);

	ASSERT_ROWS(store,
		    "SELECT round(sum(dur) / 1e7) * 10 FROM critical_path JOIN thread USING (utid) "
		    "WHERE name = 'helper' OR state = 'unknown'",
		    "530.0");
	ASSERT_ROWS(store, FINDINGS " WHERE kind = 'sleep_polling'", "sleep_polling|250.0");
}

/*
 * One worker of a pool holds a file's lock for 330 ms, and then waits for more work. The other
 * tries each 100 ms, and so has it from 400. Side by side, they would be done in 330.
 */
static void a_lock_s_holder_need_not_end_when_it_has_finished(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 2\npool: spawn first; spawn second; receive done; receive "
			       "done; send quit; send quit; join\n"
			       "[first] worker: work 330ms; send done; receive quit\n"
			       "[second] worker: work 1ms; repeat 4; sleep 100ms; work 10us; end; "
			       "work 330ms; send done; receive quit\n");

	ASSERT_ROWS(store,
		    "SELECT kind, cost_ns BETWEEN 325e6 AND 405e6 FROM finding WHERE rank = 1",
		    "lock_contention|1");
	ASSERT_ROWS(store, "SELECT suggestion GLOB '*tried again*' FROM finding WHERE rank = 1",
		    "1");
	ASSERT_ROWS(store,
		    "SELECT round(cost_ns / 1e7) * 10, suggestion GLOB '*the rest of the sleep*' "
		    "FROM finding WHERE kind = 'sleep_polling'",
		    "70.0|1");
}

/* The third worker waits for two holders in turn. Side by side, all three would take 330 ms. */
static void a_polled_lock_may_pass_from_holder_to_holder(void)
{
	AUTO(store)
	struct store *store = simulated_load("cpus 4\npool: spawn a; spawn b; spawn c; repeat 3; "
					     "receive done; end; repeat 3; send quit; end; join\n"
					     "[a] worker: work 330ms; send done; receive quit\n"
					     "[b] worker: work 1ms; repeat 7; sleep 50ms; work "
					     "10us; end; work 330ms; send done; receive quit\n"
					     "[c] worker: work 1ms; repeat 14; sleep 50ms; work "
					     "10us; end; work 330ms; send done; receive quit\n");

	ASSERT_ROWS(store,
		    "SELECT kind, cost_ns BETWEEN 650e6 AND 705e6 FROM finding WHERE rank = 1",
		    "lock_contention|1");
}

/* The shell tries by itself. The helper ends at 600 ms, and the script goes on at 750. */
static void a_loop_s_message_is_no_try(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 4\nsh: spawn helper; repeat 3; spawn date; slots 2; spawn "
			       "sleep; slots 2; end; join; work 100us\n"
			       "helper: work 600ms\ndate: work 100us\n" TOOLS);

	ASSERT_ROWS(store, FINDINGS, "serial|450.0 sleep_polling|150.0");
}

SUITE("script_polls", TEST(a_loop_s_message_is_no_try),
      TEST(a_polled_lock_may_pass_from_holder_to_holder),
      TEST(a_helper_may_end_just_after_a_try_has_looked),
      TEST(a_lock_s_holder_need_not_end_when_it_has_finished),
      TEST(a_server_s_timeouts_are_no_delays_in_a_replay),
      TEST(a_paced_loop_does_not_wait_for_a_helper_that_ends_by_chance),
      TEST(a_helper_that_begins_to_wait_may_be_what_was_polled_for),
      TEST(a_loop_of_sleeps_waits_for_the_helper_that_ends_in_the_last),
      TEST(a_heartbeat_that_goes_on_is_not_what_it_waits_for),
      TEST(a_sleep_before_a_server_s_first_request_waits_for_its_start_up),
      TEST(a_recipe_that_tries_for_a_lock_waits_for_its_holders));
