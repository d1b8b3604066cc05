#include "tests/unit/analyzer/stories.h"

/* On four CPUs. Split over them, ld would gain 300 ms. */
static const char two_faults[] = "cpus 4\nsh: spawn tar; join; spawn ld; join; "
				 "repeat 4; spawn test; end; join\n"
				 "tar xf a.tar: disk 200ms\nld app: work 400ms\ntest: work 400ms\n";

static void findings_are_ranked_by_cost_and_the_verdict_has_their_sum(void)
{
	AUTO(store) struct store *store = simulated_load(two_faults);

	ASSERT_ROWS(store,
		    "SELECT rank, kind, cost_ns / 1000000, upid, utid, confidence, "
		    "text != '' AND suggestion != '' AND evidence LIKE 'percept %' FROM finding",
		    "1|serial|300|3|3|high|1 2|io_bound|200|2|2|high|1");
	ASSERT_ROWS(store, "SELECT subject, verdict, at_stake_ns / 1000000, reason FROM verdict",
		    "job|findings|500|-");
}

static void the_blame_has_the_ledger_s_unused_time_by_finding(void)
{
	AUTO(store) struct store *store = simulated_load(two_faults);

	ASSERT_ROWS(store, "SELECT bucket, core_ns / 1000000 FROM core_ledger WHERE core_ns",
		    "used|2000 serial|1200 disk|800");
	ASSERT_ROWS(store,
		    "SELECT rank, kind, utid, count(*), max(dur) / 1000000, sum(core_ns) / 1000000 "
		    "FROM blame GROUP BY 1, 2, 3",
		    "1|serial|3|80|5|1200 2|io_bound|2|40|5|800");
}

static void a_phase_names_a_sole_culprit_in_full_and_like_ones_by_their_program(void)
{
	AUTO(store) struct store *sole = simulated_load(two_faults);
	AUTO(store)
	struct store *like =
		simulated_load("sh: repeat 3; spawn gzip; join; end\ngzip {}.txt: work 100ms\n");

	ASSERT_ROWS(sole, "SELECT label, rank FROM phase ORDER BY start_ts",
		    "tar xf a.tar|2 ld app|1 test|-");
	ASSERT_ROWS(like, "SELECT label, rank FROM phase", "gzip|1");
}

static void only_a_service_has_pools_and_only_a_device_s_wait_a_row_in_the_ledger(void)
{
	const char *sql = "SELECT (SELECT count(*) FROM pool), count(*), sum(bucket = 'device') "
			  "FROM core_ledger";
	AUTO(store) struct store *job = simulated_load("app: work 10ms; device gpu 10ms\n");
	AUTO(store) struct store *service = simulated_load("attach 100ms\napp: work 1h\n");

	ASSERT_ROWS(job, sql, "0|11|1");
	ASSERT_ROWS(service, sql, "1|10|0");
}

SUITE("findings/tables", TEST(findings_are_ranked_by_cost_and_the_verdict_has_their_sum),
      TEST(the_blame_has_the_ledger_s_unused_time_by_finding),
      TEST(a_phase_names_a_sole_culprit_in_full_and_like_ones_by_their_program),
      TEST(only_a_service_has_pools_and_only_a_device_s_wait_a_row_in_the_ledger));
