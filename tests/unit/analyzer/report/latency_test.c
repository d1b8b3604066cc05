#include "tests/unit/analyzer/report/fixture.h"

static void the_worst_delays_name_who_held_the_cpu(void)
{
	REPORT_FIXTURE(f, build_story, NULL);
	const char *text = printed(
		f, report_latency(&f->report, &(struct latency_options){ .worst = 3 }, &f->err));

	ASSERT_CONTAINS(text, "(preempted)");
	ASSERT_CONTAINS(text, "(idle or unknown)");
	ASSERT_TEXT(f->report.tables.items[0]->name, "worst");
	ASSERT_TABLE(table_named(f, "worst"), "time_ns dur thread culprit",
		     "30|10|cc a.c|hog 5|5|cc a.c|make all 70|4|cc a.c|-");
}

static void an_interval_gives_a_series(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	ASSERT_CONTAINS(
		printed(f, report_latency(&f->report,
					  &(struct latency_options){ .interval_ns = 50 }, &f->err)),
		"\nOver time\n");
	ASSERT_TABLE(table_named(f, "intervals"), "time_ns kind count max_ns",
		     "0|wakeup|1|5 0|preemption|1|10 50|wakeup|2|4");
}

static void with_no_whole_delay_the_latency_is_unknown_and_not_zero(void)
{
	REPORT_FIXTURE(f, build_story, BETWEEN("32ns", "60ns"));

	ASSERT_TEXT(printed(f, report_latency(&f->report, &(struct latency_options){ 0 }, &f->err)),
		    "No whole wait for a CPU was seen, so the latency is unknown.\n");
}

SUITE("report/latency", TEST(the_worst_delays_name_who_held_the_cpu),
      TEST(an_interval_gives_a_series),
      TEST(with_no_whole_delay_the_latency_is_unknown_and_not_zero));
