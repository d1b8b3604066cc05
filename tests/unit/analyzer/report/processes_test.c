#include "tests/unit/analyzer/report/fixture.h"

static const char *print_processes(struct report_fixture *f, struct processes_options options)
{
	return printed(f, report_processes(&f->report, &options, &f->err));
}

static void text_indents_children_and_has_their_exits(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	ASSERT_CONTAINS(print_processes(f, (struct processes_options){ 0 }), "exit 1");
	ASSERT_TABLE(table_named(f, "processes"),
		     "command dur running_ns subtree_running_ns alone_ns",
		     "make all|100|17|63|15  cc a.c|85|46|46|60");
}

static void a_sorted_list_is_not_indented(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	f->report.sort = "cpu";
	ASSERT_CONTAINS(print_processes(f, (struct processes_options){ 0 }), "COMMAND");
	ASSERT_TABLE(table_named(f, "processes"), "command", "cc a.c make all");
}

static void failures_have_no_subtree_and_must_be_in_the_window(void)
{
	REPORT_FIXTURE(whole, build_story, NULL);
	REPORT_FIXTURE(early, build_story, BETWEEN(NULL, "half"));

	ASSERT_CONTAINS(print_processes(whole, (struct processes_options){ .failed = true }),
			"exit 1");
	ASSERT_TABLE(table_named(whole, "processes"), "command subtree_running_ns", "cc a.c|-");
	ASSERT_TEXT(print_processes(early, (struct processes_options){ .failed = true }),
		    "No process is known to have failed.\n");
}

static void programs_count_their_processes_and_failures(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	ASSERT_CONTAINS(print_processes(f, (struct processes_options){ .by_program = true }),
			"PROGRAM");
	ASSERT_TABLE(table_named(f, "programs"), "program count failed running_ns",
		     "cc|1|1|46 make|1|0|17");
}

SUITE("report/processes", TEST(text_indents_children_and_has_their_exits),
      TEST(a_sorted_list_is_not_indented), TEST(failures_have_no_subtree_and_must_be_in_the_window),
      TEST(programs_count_their_processes_and_failures));
