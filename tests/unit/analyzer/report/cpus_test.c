#include "tests/unit/analyzer/report/fixture.h"

static void each_cpu_has_its_busy_and_idle_time_and_a_strip(void)
{
	REPORT_FIXTURE(f, build_story, NULL);
	const char *text = printed(f, report_cpus(&f->report, &f->err));

	ASSERT_CONTAINS(text, "\ncpu 0   ████");
	ASSERT_CONTAINS(text, "\ncpu 1       ");
	ASSERT_TABLE(table_named(f, "cpus"), "cpu busy_ns outside_ns idle_ns",
		     "0|57|10|43 1|16|0|84");
}

static void unknown_time_is_not_drawn_as_idle(void)
{
	REPORT_FIXTURE(f,
		       "{'ts':0,'type':'switch','next_tid':10}\n"
		       "{'ts':10,'type':'other'}\n"
		       "{'ts':40,'type':'lost'}\n"
		       "{'type':'switch','prev_tid':10,'next_tid':0}\n",
		       NULL);

	ASSERT_CONTAINS(printed(f, report_cpus(&f->report, &f->err)), "????\n");
}

SUITE("report/cpus", TEST(each_cpu_has_its_busy_and_idle_time_and_a_strip),
      TEST(unknown_time_is_not_drawn_as_idle));
