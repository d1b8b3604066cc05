#include "tests/unit/analyzer/report/fixture.h"

static void a_limit_keeps_the_first_changes(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	f->report.limit = 2;
	ASSERT_CONTAINS(printed(f, report_events(&f->report, &f->err)), "(new)");
	ASSERT_TABLE(table_named(f, "events"), "time_ns thread state waker",
		     "5|cc a.c|R|make all 10|make all|S|-");
	ASSERT_INT(f->report.warnings.count, 0);
}

static void with_a_sort_the_limit_comes_after_it(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	f->report.limit = 1;
	f->report.sort = "time:desc";
	ASSERT_INT(report_events(&f->report, &f->err), 0);
	ASSERT_TABLE(table_named(f, "events"), "time_ns thread state", "93|make all|Running");
}

/* The thread leaves the CPU and comes back 50,001 times. */
static void a_list_that_is_cut_short_unasked_has_a_warning(void)
{
	AUTO(buffer) struct buffer lines = { 0 };

	buffer_add_text(&lines, "{'ts':0,'type':'switch','next_tid':10}\n");
	for (int i = 0; i <= 50000; i++)
		buffer_add_text(&lines,
				"{'ts':'+1ns','type':'switch','prev_state':'R','next_tid':0}\n"
				"{'ts':'+1ns','type':'switch','next_tid':10}\n");

	REPORT_FIXTURE(f, lines.data, NULL);

	f->report.format = FORMAT_JSON;
	ASSERT_INT(report_events(&f->report, &f->err), 0);
	ASSERT_INT(table_named(f, "events")->rows.count, 100000);
	CU_ASSERT_FATAL(f->report.warnings.count == 1);
	ASSERT_CONTAINS(f->report.warnings.items[0], "These are the first 100,000 changes.");
}

SUITE("report/events", TEST(a_limit_keeps_the_first_changes),
      TEST(with_a_sort_the_limit_comes_after_it),
      TEST(a_list_that_is_cut_short_unasked_has_a_warning));
