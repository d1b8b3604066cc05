#include "tests/unit/analyzer/stories.h"

#define FINDINGS "SELECT kind, (cost_ns + 500000) / 1000000 FROM finding ORDER BY rank"
#define SERVING "forever; receive 1; work 2ms; end"

/* One second on four CPUs. A request comes each 10 ms, and the 20th comes as the recording starts.
 */
static struct store *serve(const char *steps)
{
	AUTO(mem)
	char *script = mem_printf("cpus 4\nattach 1s\nqueue 1 999\nserver: %s\n"
				  "outside client: forever; sleep 10ms; send 1; end\n",
				  steps);

	return simulated_load(script);
}

static void expect_findings(const char *steps, const char *findings)
{
	AUTO(store) struct store *store = serve(steps);

	ASSERT_ROWS(store, FINDINGS, findings);
}

static void a_pool_s_time_is_running_obstructed_or_idle(void)
{
	AUTO(store) struct store *store = serve("forever; receive 1; work 2ms; disk 1ms; end");

	ASSERT_ROWS(store, "SELECT utid = pool_utid FROM pool_member", "1");
	ASSERT_ROWS(store,
		    "SELECT name, threads, running_ns / 1000000, runnable_ns, obstructed_ns / "
		    "1000000, idle_ns / 1000000, unknown_ns FROM pool",
		    "server|1|200|0|100|700|0");
}

static void idle_cpus_go_to_the_work_the_disk_or_whatever_comes_next(void)
{
	AUTO(store) struct store *store = serve("forever; receive 1; work 2ms; disk 1ms; end");

	ASSERT_ROWS(store, "SELECT bucket, core_ns / 1000000 FROM core_ledger WHERE core_ns",
		    "used|200 serial|600 disk|400 outside_process|2800");
	ASSERT_ROWS(store,
		    "SELECT bucket, sum(core_ns) / 1000000 FROM _ledger_part GROUP BY 1 ORDER BY 2",
		    "disk|400 serial|600 outside_process|2800");
}

static void the_disk_obstructs_and_a_sleep_or_a_reply_does_not(void)
{
	expect_findings("forever; receive 1; work 2ms; disk 3ms; end", "io_bound|300");
	expect_findings("forever; receive 1; work 2ms; sleep 3ms; end", "");
	expect_findings("forever; receive 1; work 2ms; net 3ms; end", "");
}

/* Of 2.9 ms of work, 0.9 ms lie between the ten waits of a sync, which take 2 ms. */
static void the_work_between_the_waits_of_a_sync_is_the_disk_s(void)
{
	expect_findings("forever; receive 1; work 2ms; disk 200us; repeat 9; work 100us; disk "
			"200us; end; end",
			"io_bound|290");
	expect_findings("forever; receive 1; work 2900us; disk 2ms; end", "");
}

/* A hog takes the one CPU for 3 ms at a time, which outlasts a round of 1 ms and not one of 20. */
static void a_periodic_thread_is_starved_once_it_misses_whole_rounds(void)
{
	static const char script[] = "cpus 1\nattach 2s\ntick: forever; sleep %s; work %s; end\n"
				     "outside hog: forever; work 3ms; sleep %s; end\n";
	AUTO(mem) char *quick = mem_printf(script, "600us", "400us", "15ms");
	AUTO(mem) char *slow = mem_printf(script, "12ms", "8ms", "15ms");
	AUTO(store) struct store *missing = simulated_load(quick);
	AUTO(store) struct store *keeping = simulated_load(slow);

	ASSERT_ROWS(missing, "SELECT kind, name FROM finding JOIN thread USING (utid)",
		    "starved|hog");
	ASSERT_ROWS(keeping, FINDINGS, "");
}

static void an_obstruction_counts_only_if_it_comes_again(void)
{
	/* The disk takes the whole of the period from 300 ms, and then that from 600 ms. */
	expect_findings("repeat 49; receive 1; work 2ms; end; receive 1; disk 50ms; " SERVING, "");
	expect_findings("repeat 49; receive 1; work 2ms; end; receive 1; disk 50ms; "
			"repeat 29; receive 1; work 2ms; end; receive 1; disk 50ms; " SERVING,
			"io_bound|100");
}

static void a_full_pool_counts_only_in_two_periods_in_a_row(void)
{
	expect_findings("repeat 49; receive 1; work 2ms; end; receive 1; work 50ms; "
			"repeat 29; receive 1; work 2ms; end; receive 1; work 50ms; " SERVING,
			"");
	expect_findings("repeat 49; receive 1; work 2ms; end; receive 1; work 100ms; " SERVING,
			"saturated|100");
}

SUITE("pools", TEST(a_pool_s_time_is_running_obstructed_or_idle),
      TEST(idle_cpus_go_to_the_work_the_disk_or_whatever_comes_next),
      TEST(the_disk_obstructs_and_a_sleep_or_a_reply_does_not),
      TEST(the_work_between_the_waits_of_a_sync_is_the_disk_s),
      TEST(a_periodic_thread_is_starved_once_it_misses_whole_rounds),
      TEST(an_obstruction_counts_only_if_it_comes_again),
      TEST(a_full_pool_counts_only_in_two_periods_in_a_row));
