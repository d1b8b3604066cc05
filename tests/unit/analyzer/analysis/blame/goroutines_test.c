#include "tests/unit/analyzer/stories.h"

#define FINDINGS "SELECT kind, cost_ns > 1.7e9 FROM finding"
#define POOLS                                                                                     \
	"SELECT threads, obstructed_ns, CAST(round(20.0 * idle_ns / (idle_ns + running_ns)) * 5 " \
	"AS INTEGER) FROM pool"

#define MONITOR                                                                         \
	"sleep 250ms; repeat 50; sleep 75us; work 2us; end; sleep 300us; sleep 600us; " \
	"sleep 1200us; sleep 2400us; forever; sleep 10ms; work 5us; end"
#define CLIENT "forever; receive out; work 1us; send in; end"

/* Two seconds on four CPUs of a monitor and two more threads, beside a main one that is parked. */
static struct store *serve(const char *monitor, const char *one, const char *two,
			   const char *client)
{
	AUTO(mem)
	char *script = mem_printf(
		"cpus 4\nattach 2s\nqueue in 99\nqueue out 9999\nqueue held 99\n"
		"[main] shop: thread monitor; thread one; thread two; join\n[monitor] shop: %s\n"
		"[one] shop: %s\n[two] shop: %s\noutside client: %s\n",
		monitor, one, two, client);

	return simulated_load(script);
}

/* Each of the two works for 2 ms in turn, and one of them is active for two fifths of the time. */
static void parked_threads_wait_for_no_lock_and_the_headroom_is_that_of_the_cpus(void)
{
	static const char one[] = "forever; receive in; work 2ms; send held; receive back; end",
			  two[] = "forever; receive held; work 2ms; send out; send back; end",
			  client[] = "forever; send in; receive out; sleep 6ms; end";
	AUTO(store) struct store *store = serve(MONITOR, one, two, client);

	ASSERT_ROWS(store, FINDINGS, "");
	ASSERT_ROWS(store, POOLS, "4|0|90");
}

static void requests_that_are_taken_in_while_one_goroutine_runs_wait_at_a_lock(void)
{
	AUTO(store)
	struct store *store = serve(MONITOR, "forever; receive in; work 20us; send held; end",
				    "forever; receive held; work 2ms; send out; end",
				    "repeat 8; send in; end; " CLIENT);

	ASSERT_ROWS(store, FINDINGS, "lock_contention|1");
	ASSERT_ROWS(store, "SELECT text GLOB '*one goroutine at a time*' FROM finding", "1");
}

static void a_steady_number_of_threads_that_no_request_wakes_is_the_limit(void)
{
	static const char serving[] = "forever; receive in; work 2ms; send out; end";
	AUTO(store)
	struct store *store = serve(MONITOR, serving, serving, "repeat 8; send in; end; " CLIENT);

	ASSERT_ROWS(store, FINDINGS, "saturated|1");
	ASSERT_ROWS(store, "SELECT suggestion GLOB '*GOMAXPROCS*' FROM finding", "1");
	ASSERT_ROWS(store, POOLS, "4|0|0");
}

/* In the second story the replies go to another machine, and leave no event. */
static void a_busy_goroutine_beside_requests_that_are_served_is_no_fault(void)
{
	static const char *const servings[] = { "forever; receive in; work 100us; send out; end",
						"forever; receive in; work 100us; end" };

	for (size_t i = 0; i < LENGTH_OF(servings); i++) {
		AUTO(store)
		struct store *store = serve(MONITOR, servings[i], "forever; work 10ms; end",
					    i ? "forever; send in; sleep 2ms; end"
					      : "forever; send in; receive out; sleep 2ms; end");

		ASSERT_ROWS(store, FINDINGS, "");
	}
}

static void a_first_thread_that_only_ticks_is_no_monitor(void)
{
	static const char locking[] = "forever; lock; work 2ms; unlock; end";
	AUTO(store)
	struct store *store = serve("forever; sleep 5ms; work 5us; end", locking, locking, CLIENT);

	ASSERT_ROWS(store, "SELECT kind, text GLOB '*took turns*' FROM finding",
		    "lock_contention|1");
}

static void a_monitor_that_is_never_roused_is_known_by_its_longest_naps(void)
{
	AUTO(store)
	struct store *store = serve("forever; sleep 10060us; work 5us; end",
				    "forever; receive in; work 20us; send held; end",
				    "forever; receive held; work 2ms; send out; end",
				    "repeat 8; send in; end; " CLIENT);

	ASSERT_ROWS(store, "SELECT kind, text GLOB '*looks like a Go program*' FROM finding",
		    "lock_contention|1");
}

/* At 1 s, a timer's goroutine computes for 250 ms. In the first story it holds a lock that requests
 * need. */
static void a_request_that_is_taken_in_and_not_answered_shows_a_stall(void)
{
	static const char client[] = "forever; send in; receive out; sleep 2ms; end";
	AUTO(store)
	struct store *locked =
		serve(MONITOR,
		      "repeat 480; receive in; work 100us; send out; end; receive in; work 20us; "
		      "receive held; forever; work 100us; send out; receive in; end",
		      "sleep 1s; work 250ms; send held; sleep 9s", client);
	AUTO(store)
	struct store *unlocked = serve(MONITOR, "forever; receive in; work 100us; send out; end",
				       "sleep 1s; work 250ms; sleep 9s", client);

	ASSERT_ROWS(locked, "SELECT kind, cost_ns BETWEEN 235e6 AND 252e6 FROM finding", "stall|1");
	ASSERT_ROWS(unlocked, FINDINGS, "");
}

/* In the first job both threads work for 4 ms of each 5; in the second, one does all the work. */
static void short_spells_of_one_goroutine_point_to_the_collector(void)
{
	static const char *const others[] = { "repeat 200; work 4ms; receive go; end",
					      "repeat 200; receive go; end" };

	for (size_t i = 0; i < LENGTH_OF(others); i++) {
		AUTO(mem)
		char *script = mem_printf("cpus 2\n[main] tool: background monitor; background "
					  "other; repeat 200; work 5ms; send go; end; exit_group\n"
					  "[monitor] tool: " MONITOR "\n[other] tool: %s\n",
					  others[i]);
		AUTO(store) struct store *store = simulated_load(script);

		ASSERT_ROWS(store, "SELECT kind, suggestion GLOB '*GOGC*' FROM finding",
			    i ? "serial|0" : "serial|1");
	}
}

SUITE("goroutines", TEST(short_spells_of_one_goroutine_point_to_the_collector),
      TEST(a_monitor_that_is_never_roused_is_known_by_its_longest_naps),
      TEST(a_request_that_is_taken_in_and_not_answered_shows_a_stall),
      TEST(parked_threads_wait_for_no_lock_and_the_headroom_is_that_of_the_cpus),
      TEST(requests_that_are_taken_in_while_one_goroutine_runs_wait_at_a_lock),
      TEST(a_steady_number_of_threads_that_no_request_wakes_is_the_limit),
      TEST(a_busy_goroutine_beside_requests_that_are_served_is_no_fault),
      TEST(a_first_thread_that_only_ticks_is_no_monitor));
