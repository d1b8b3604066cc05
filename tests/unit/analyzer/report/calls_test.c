#include "tests/unit/analyzer/report/fixture.h"

static const char *print_calls(struct report_fixture *f, struct calls_options options)
{
	return printed(f, report_calls(&f->report, &options, &f->err));
}

static void each_function_has_totals_and_a_histogram(void)
{
	REPORT_FIXTURE(f, build_story, NULL);
	const char *text = print_calls(f, (struct calls_options){ .view = CALLS_DURATIONS });

	ASSERT_CONTAINS(text, "FUNCTION  COUNT  TOTAL  RUNNING  QUEUED  BLOCKED  UNFINISHED\n"
			      "compile       1   73ns     39ns    14ns     20ns           0\n"
			      "load          1   35ns     11ns     4ns     20ns           0\n");
	ASSERT_CONTAINS(text, "\nload\nFROM  BELOW  COUNT\n32ns   64ns      1  █");
}

static void a_slow_call_is_written_as_in_c_with_its_largest_part(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	ASSERT_CONTAINS(
		print_calls(f, (struct calls_options){ .view = CALLS_SLOW, .slower_than_ns = 34 }),
		"CALL");
	ASSERT_TABLE(table_named(f, "slow"), "function cause",
		     "compile(7) = -1|running load()|blocked on disk");
}

static void a_tree_is_indented_by_depth(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	ASSERT_TEXT(print_calls(f, (struct calls_options){ .view = CALLS_TREE }),
		    "     TIME  TOOK  TID  CALL\n"
		    "0.000000s  73ns   11  compile(7) = -1\n"
		    "0.000000s  35ns   11    load()\n");
}

static void a_flame_has_each_stacks_own_time(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	ASSERT_TEXT(print_calls(f, (struct calls_options){ .view = CALLS_FLAME }),
		    "compile 38\ncompile;load 35\n");
}

static void calls_are_grouped_by_a_value_or_by_time(void)
{
	REPORT_FIXTURE(by, build_story, NULL);
	REPORT_FIXTURE(series, build_story, NULL);

	ASSERT_CONTAINS(print_calls(by, (struct calls_options){ .view = CALLS_BY,
								.by = "arg1",
								.function = "c*" }),
			"VALUE");
	ASSERT_TABLE(table_named(by, "counts"), "function value count", "compile|7|1");
	ASSERT_CONTAINS(print_calls(series, (struct calls_options){ .view = CALLS_INTERVALS,
								    .interval_ns = 20 }),
			"TIME");
	ASSERT_TABLE(table_named(series, "intervals"), "time_ns function", "0|compile 40|load");
}

static void no_match_is_told_from_no_calls_at_all(void)
{
	REPORT_FIXTURE(some, build_story, NULL);
	REPORT_FIXTURE(none, "{'ts':0,'type':'switch','next_tid':10}", NULL);

	ASSERT_TEXT(print_calls(some, (struct calls_options){ .function = "link" }),
		    "No call matches.\n");
	ASSERT_CONTAINS(print_calls(none, (struct calls_options){ 0 }),
			"There are no calls in this recording.");
}

SUITE("report/calls", TEST(each_function_has_totals_and_a_histogram),
      TEST(a_slow_call_is_written_as_in_c_with_its_largest_part), TEST(a_tree_is_indented_by_depth),
      TEST(a_flame_has_each_stacks_own_time), TEST(calls_are_grouped_by_a_value_or_by_time),
      TEST(no_match_is_told_from_no_calls_at_all));
