#include <math.h>

#include "tests/unit/analyzer/analysis/runs.h"
#include "tests/unit/analyzer/stories.h"

/* Takes the lists. The margin is held to 0.5%, since t is known to three digits. */
static void assert_change(run_list old, run_list new, double value, double margin)
{
	struct estimate change = metrics_change(&old, &new, METRIC_WALL);

	CU_ASSERT_DOUBLE_EQUAL(change.value, value, 1e-9);
	CU_ASSERT_DOUBLE_EQUAL(change.margin, margin, 0.005 * margin);
	free(old.items);
	free(new.items);
}

static void a_run_has_the_scopes_figures(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);
	struct error err;
	struct run run;

	ASSERT_INT(metrics_read(store, 1, &run, &err), 0);
	ASSERT_INT(run.values[METRIC_WALL], 100);
	ASSERT_INT(run.values[METRIC_CPU], 63);
	ASSERT_INT(run.values[METRIC_QUEUED], 22);
	CU_ASSERT_DOUBLE_EQUAL(run.values[METRIC_PARALLELISM], 0.63, 1e-12);
	ASSERT_INT(run.values[METRIC_DELAY_MAX], 10);
	ASSERT_INT(run.values[METRIC_FAILED], 1);
	ASSERT_INT(run.values[METRIC_PROCESSES], 2);
	ASSERT_INT(run.values[METRIC_SWITCHES], 4);
	/* The command had not ended. */
	CU_ASSERT(run.is_incomplete);
}

static void a_figure_that_was_not_seen_is_unknown(void)
{
	AUTO(store) struct store *store = story_load(build_story, BETWEEN("12ns", "20ns"));
	struct error err;
	struct run run;

	ASSERT_INT(metrics_read(store, 1, &run, &err), 0);
	CU_ASSERT(isnan(run.values[METRIC_DELAY_P99]));
}

static void one_run_a_side_has_an_assumed_noise_of_3_percent_and_2_ms(void)
{
	assert_change(RUNS(1e9), RUNS(1.5e9), 0.5e9, 32e6);
}

/* Each variance is 4, so the standard error is sqrt(8 / 3). With 4 degrees of freedom t is 2.776.
 */
static void several_runs_give_welchs_interval(void)
{
	assert_change(RUNS(8, 10, 12), RUNS(18, 20, 22), 10, 4.533);
}

/* The new side does not vary, so there are 2 degrees of freedom: 4.303 sqrt(4 / 3). */
static void unequal_variances_lose_degrees_of_freedom(void)
{
	assert_change(RUNS(8, 10, 12), RUNS(7, 7), -3, 4.969);
}

/* 4.303 sqrt(4 / 3 + 4). */
static void a_lone_run_is_taken_to_vary_as_the_other_side_does(void)
{
	assert_change(RUNS(8, 10, 12), RUNS(20), 10, 9.937);
	assert_change(RUNS(20), RUNS(8, 10, 12), -10, 9.937);
}

/* Each variance is 8 / 7. With 14 degrees of freedom t is 2.145, and that is times sqrt(2 / 7). */
static void many_runs_go_beyond_the_table_of_t(void)
{
	assert_change(RUNS(1, 3, 1, 3, 1, 3, 1, 3), RUNS(2, 4, 2, 4, 2, 4, 2, 4), 1, 1.1466);
}

static void runs_that_do_not_vary_have_no_margin(void)
{
	assert_change(RUNS(5, 5), RUNS(6, 6), 1, 0);
}

SUITE("metrics", TEST(a_run_has_the_scopes_figures), TEST(a_figure_that_was_not_seen_is_unknown),
      TEST(one_run_a_side_has_an_assumed_noise_of_3_percent_and_2_ms),
      TEST(several_runs_give_welchs_interval), TEST(unequal_variances_lose_degrees_of_freedom),
      TEST(a_lone_run_is_taken_to_vary_as_the_other_side_does),
      TEST(many_runs_go_beyond_the_table_of_t), TEST(runs_that_do_not_vary_have_no_margin));
