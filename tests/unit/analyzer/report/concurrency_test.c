#include "tests/unit/analyzer/report/fixture.h"

static void the_means_and_peaks_stand_under_the_chart(void)
{
	REPORT_FIXTURE(f, build_story, NULL);
	const char *text = printed(f, report_concurrency(&f->report, false, &f->err));

	ASSERT_CONTAINS(text, "Running      mean 0.63, peak 1, on 2 usable CPUs, over 100ns\n"
			      "Active       mean 0.85, peak 2 (running + runnable)\n");
	ASSERT_TABLE(table_named(f, "levels"), "active dur", "0|20 1|75 2|5");
	/* A kind with nothing to show has no row in the chart. */
	ASSERT_CONTAINS(text, "\noutside ");
	CU_ASSERT_PTR_NULL(strstr(text, "\nunknown "));
}

static void io_may_count_as_active_and_a_selection_has_strips(void)
{
	REPORT_FIXTURE(f, build_story, SELECTING("make"));
	const char *text = printed(f, report_concurrency(&f->report, true, &f->err));

	ASSERT_CONTAINS(text, "mean 1.05, peak 2 (running + runnable + in I/O)");
	ASSERT_CONTAINS(text, "\n11 cc a.c ");
}

/* Level N lasts N ns, from 1 to 20. */
static void of_many_levels_text_has_the_longest_in_order(void)
{
	AUTO(buffer) struct buffer lines = { 0 };

	buffer_add_text(&lines, "{'ts':0,'type':'switch','next_tid':100}\n");
	for (int level = 1; level < 20; level++)
		buffer_printf(&lines,
			      "{'ts':'+%dns','type':'fork','child_tid':%d}\n{'type':'wakeup_new','"
			      "target_tid':%d}\n",
			      level, level, level);
	buffer_add_text(&lines, "{'ts':'+20ns','type':'other'}\n");

	REPORT_FIXTURE(f, lines.data, NULL);

	ASSERT_CONTAINS(printed(f, report_concurrency(&f->report, false, &f->err)),
			"... and 4 more\n");
	ASSERT_TABLE(table_named(f, "levels"), "dur", "5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20");
}

SUITE("report/concurrency", TEST(the_means_and_peaks_stand_under_the_chart),
      TEST(io_may_count_as_active_and_a_selection_has_strips),
      TEST(of_many_levels_text_has_the_longest_in_order));
