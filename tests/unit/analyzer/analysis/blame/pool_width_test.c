#include "tests/unit/analyzer/analysis/diagnosed.h"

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

SUITE("pool_width", TEST(a_thread_for_each_request_has_the_idle_cpus_for_headroom),
      TEST(it_is_saturated_once_the_cpus_are_full), TEST(or_once_its_limit_is_reached),
      TEST(a_limit_that_is_met_now_and_then_sets_the_headroom));
