#include "tests/unit/analyzer/report/fixture.h"

static void blocked_time_is_shared_among_its_sources(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	ASSERT_CONTAINS(printed(f, report_waits(&f->report, &f->err)),
			"record with --profile +stacks");
	ASSERT_TABLE(table_named(f, "sources"), "source share total_ns", "task|0.8|80 disk|0.2|20");
}

static void stacks_give_the_place_of_a_wait(void)
{
	REPORT_FIXTURE(f,
		       "{'ts':0,'type':'switch','next_tid':10}\n"
		       "{'ts':10,'type':'switch','next_tid':20}\n"
		       "{'tid':10,'type':'stack','functions':['schedule','pipe_read','vfs_read']}\n"
		       "{'ts':35,'type':'waking','target_tid':10}\n",
		       NULL);
	const char *text = printed(f, report_waits(&f->report, &f->err));

	ASSERT_CONTAINS(text, "By where it was spent");
	CU_ASSERT_PTR_NULL(strstr(text, "--profile"));
	ASSERT_TABLE(table_named(f, "sites"), "site total_ns", "pipe read|25");
}

static void a_sort_applies_to_the_tables_that_have_its_column(void)
{
	REPORT_FIXTURE(known, build_story, NULL);
	REPORT_FIXTURE(unknown, build_story, NULL);

	known->report.sort = "share:asc";
	ASSERT_INT(report_waits(&known->report, &known->err), 0);
	ASSERT_TABLE(table_named(known, "sources"), "source", "disk task");
	unknown->report.sort = "speed";
	ASSERT_TEXT(printed(unknown, report_waits(&unknown->report, &unknown->err)),
		    "cannot sort by \"speed\"");
}

static void a_window_with_no_wait_says_so(void)
{
	REPORT_FIXTURE(f, build_story, BETWEEN(NULL, "9ns"));

	ASSERT_TEXT(printed(f, report_waits(&f->report, &f->err)),
		    "No thread was seen to block.\n");
}

SUITE("report/waits", TEST(blocked_time_is_shared_among_its_sources),
      TEST(stacks_give_the_place_of_a_wait),
      TEST(a_sort_applies_to_the_tables_that_have_its_column), TEST(a_window_with_no_wait_says_so));
