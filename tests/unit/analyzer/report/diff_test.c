#include <math.h>

#include "analyzer/report/diagnosis.h"
#include "tests/unit/analyzer/analysis/runs.h"
#include "tests/unit/analyzer/capture.h"

static void add_program(struct comparison *comparison, const char *name, double old_ns,
			double new_ns)
{
	*ARRAY_PUSH(comparison->aspects[ASPECT_PROGRAM].list) = (struct difference){
		.name = mem_string(name), .ns = { old_ns, new_ns }, .count = { 2, 1 }
	};
}

/* Takes the lists. */
static void assert_headline(run_list old, run_list new, const char *expected)
{
	AUTO(comparison) struct comparison comparison = { .runs = { old, new } };
	AUTO(capture) struct capture out = { 0 };
	const struct report report = { .terminal = *capture_terminal(&out, 0) };

	report_print_diff(&report, &comparison);
	ASSERT_TEXT(capture_text(&out), expected);
}

/* The noise of single runs is 3% and 2 ms. That of the three is 4.533 ms, as metrics_test.c has it.
 */
static void the_headline_says_which_way_and_how_surely(void)
{
	assert_headline(RUNS(200e6), RUNS(100e6),
			"Faster: wall time went from 200ms to 100ms (-50.0%, give or take 4.0%). "
			"With one run a side the noise is assumed; give several to measure it.\n");
	assert_headline(RUNS(98e6, 100e6, 102e6), RUNS(108e6, 110e6, 112e6),
			"Slower: wall time went from 100ms to 110ms (+10.0%, give or take 4.5%), "
			"over 3 and 3 runs.\n");
	assert_headline(RUNS(98e6, 100e6, 102e6), RUNS(102e6, 104e6, 106e6),
			"No change beyond noise: wall time went from 100ms to 104ms (+4.0%, give "
			"or take 4.5%), over 3 and 3 runs.\n");
}

/* The old side has two runs, so its sums are halved. Text leaves out a change under 5 ns. */
static void assert_programs(enum format format, const char *expected)
{
	AUTO(comparison) struct comparison comparison = { .runs = { RUNS(1000, 1000), RUNS(900) } };
	AUTO(report) struct report report = { .format = format, .limit = REPORT_NO_LIMIT };
	struct error err;

	add_program(&comparison, "as", 20, 14);
	add_program(&comparison, "cc", 200, 130);
	add_program(&comparison, "ld", 600, 170);
	ASSERT_INT(report_add_diff(&report, &comparison, &err), 0);
	ASSERT_TEXT(report.tables.items[0]->name, "summary");
	ASSERT_TEXT(table_text(report.tables.items[0], METRIC_WALL, "verdict"), "lower");
	ASSERT_TABLE(report.tables.items[1 + ASPECT_PROGRAM], "program old_ns change_ns old_count",
		     expected);
}

static void means_are_compared_and_the_largest_change_comes_first(void)
{
	assert_programs(FORMAT_JSON, "ld|300|-130|1 cc|100|30|1 as|10|4|1");
	assert_programs(FORMAT_TEXT, "ld|300|-130|1 cc|100|30|1");
}

static void a_metric_has_its_unit_and_a_change_its_sign(void)
{
	ASSERT_TEXT(report_metric_text(METRIC_WALL, 2.5e6, true).text, "+2.50ms");
	ASSERT_TEXT(report_metric_text(METRIC_PROCESSES, -3, true).text, "-3");
	ASSERT_TEXT(report_metric_text(METRIC_PARALLELISM, 1.5, false).text, "1.50");
	ASSERT_TEXT(report_metric_text(METRIC_WALL, NAN, false).text, "unknown");
}

SUITE("report/diff", TEST(the_headline_says_which_way_and_how_surely),
      TEST(means_are_compared_and_the_largest_change_comes_first),
      TEST(a_metric_has_its_unit_and_a_change_its_sign));
