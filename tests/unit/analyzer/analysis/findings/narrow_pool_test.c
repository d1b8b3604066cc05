#include "tests/unit/analyzer/analysis/diagnosed.h"

/* `cost_ms` is that of the same work on all eight CPUs. */
static void expect(const char *script, int cost_ms, const char *text, const char *suggestion)
{
	AUTO(mem) char *whole = mem_printf("cpus 8\n%s", script);
	AUTO(store) struct store *store = simulated_load(whole);
	AUTO(mem) char *row = mem_printf("serial|%d|1|1", cost_ms);
	AUTO(mem)
	char *sql = mem_printf("SELECT kind, CAST(round(cost_ns / 1e6) AS INTEGER), text GLOB "
			       "'%s', suggestion GLOB '%s' FROM finding",
			       text, suggestion);

	ASSERT_ROWS(store, sql, row);
}

static void a_pool_is_told_to_raise_the_flag_that_sets_its_size(void)
{
	expect("pigz -p3: repeat 3; thread w; end; join\n[w] pigz: share s 240; work 10ms; end\n",
	       500, "only 3 threads like *", "Raise its -p from 3 to 8.");
}

static void the_flag_of_a_pool_of_processes_may_be_their_parent_s(void)
{
	expect("pytest -n 2: repeat 2; spawn w; end; join\n[w] python -u: work 800ms\n", 600,
	       "only 2 processes like *", "Raise its -n from 2 to 8.");
}

static void a_flag_that_asks_for_more_is_not_to_be_raised(void)
{
	expect("xz -T8: repeat 2; thread w; end; join\n[w] xz: work 800ms\n", 600,
	       "only 2 threads like *", "Its -T asks for 8, yet only 2 *");
}

/* The workers never sleep, and are killed, so nothing shows that the main thread needed them. */
static void a_main_thread_that_takes_a_share_gains_no_more_than_its_pool(void)
{
	expect("app: repeat 3; background w; end; work 800ms; exit_group\n[w] app: work 2s\n", 400,
	       "only 4 threads like *", "Give it 8 in place of 4*OMP_NUM_THREADS*");
}

static void a_pool_with_idle_threads_may_lack_work(void)
{
	expect("app: repeat 2; thread w; end; repeat 6; background idle; end; join; exit_group\n"
	       "[w] pool: work 800ms\n[idle] pool: receive never\n",
	       600, "only 2 threads like *", "6 more of that name had next to no work*");
}

static void node_s_four_threads_are_libuv_s(void)
{
	expect("node a.js: repeat 4; thread w; end; join\n[w] node: work 800ms\n", 400,
	       "only 4 threads like *", "*UV_THREADPOOL_SIZE=8*");
}

/* Four batches take 400 ms. On eight CPUs, the twelve whole jobs take two waves, or 195 ms. */
static void batches_of_three_gain_what_whole_jobs_side_by_side_would(void)
{
	DIAGNOSE(run, "cpus 8\nsh: repeat 4; spawn a; spawn b; spawn c; join; end\n"
		      "[a] cc: work 90ms\n[b] cc: work 95ms\n[c] cc: work 100ms\n");

	ASSERT_INT(run.diagnosis.findings.count, 1);
	ASSERT_INT((run.diagnosis.findings.items->cost_ns + NS_PER_MS / 2) / NS_PER_MS, 400 - 195);
}

/* Its start gains 7/8 of 200 ms, and the pool 5/8 of 800. */
static void a_main_thread_s_lone_start_is_a_finding_apart_from_its_pool(void)
{
	DIAGNOSE(run,
		 "cpus 8\napp: work 200ms; repeat 3; spawn w; end; join\n[w] app: work 800ms\n");

	ASSERT_INT(run.diagnosis.findings.count, 2);
	ASSERT_INT(run.diagnosis.findings.items[0].pool, 3);
	ASSERT_INT(run.diagnosis.findings.items[0].cost_ns / (10 * NS_PER_MS), 50);
	ASSERT_INT(run.diagnosis.findings.items[1].cost_ns / (10 * NS_PER_MS), 17);
}

/* 2,000 ms of work take 250 on eight CPUs. */
static void a_small_pool_s_uneven_end_is_no_second_finding(void)
{
	expect("app: thread x; thread y; thread z; join\n[x] w: work 600ms\n[y] w: work 600ms\n[z] "
	       "w: work 800ms\n",
	       550, "only 3 threads like *", "Give it 8 in place of 3*");
}

SUITE("narrow_pool", TEST(a_main_thread_s_lone_start_is_a_finding_apart_from_its_pool),
      TEST(a_small_pool_s_uneven_end_is_no_second_finding),
      TEST(a_pool_is_told_to_raise_the_flag_that_sets_its_size),
      TEST(the_flag_of_a_pool_of_processes_may_be_their_parent_s),
      TEST(a_flag_that_asks_for_more_is_not_to_be_raised),
      TEST(a_main_thread_that_takes_a_share_gains_no_more_than_its_pool),
      TEST(a_pool_with_idle_threads_may_lack_work), TEST(node_s_four_threads_are_libuv_s),
      TEST(batches_of_three_gain_what_whole_jobs_side_by_side_would));
