#include "analyzer/report/phrases.h"

#include <signal.h>

#include "tests/unit/analyzer/report/fixture.h"

static void an_exit_is_a_code_a_signal_or_nothing(void)
{
	AUTO(table)
	struct table *table = table_new(
		"ends",
		(struct column[]){ { .name = "exit_code" }, { .name = "exit_signal" }, { 0 } });

	table_add_row(table, (struct cell[]){ cell_integer(0), cell_null() });
	table_add_row(table, (struct cell[]){ cell_null(), cell_integer(SIGTERM) });
	table_add_row(table, (struct cell[]){ cell_null(), cell_integer(40) });
	table_add_row(table, NULL);
	phrase_add_exits(table);
	ASSERT_TEXT(table_text(table, 0, "status"), "exit 0");
	ASSERT_TEXT(table_text(table, 1, "status"), "killed by SIGTERM");
	ASSERT_TEXT(table_text(table, 2, "status"), "killed by signal 40");
	ASSERT_TEXT(table_text(table, 3, "status"), "");
}

static void only_a_count_of_one_is_singular(void)
{
	AUTO(buffer) struct buffer text = { 0 };

	phrase_add_count(&text, 0, "CPU; ", "CPUs; ");
	phrase_add_count(&text, 1, "CPU; ", "CPUs; ");
	phrase_add_count(&text, 1024, "CPU", "CPUs");
	ASSERT_TEXT(buffer_text(&text), "0 CPUs; 1 CPU; 1,024 CPUs");
}

static void the_next_command_can_be_pasted_and_keeps_the_focus(void)
{
	REPORT_FIXTURE(fixture, build_story, NULL);

	fixture->report.file = "my build.dat";
	buffer_add_text(&fixture->report.selection, " --select cc");
	buffer_add_text(&fixture->report.window, " --to 1s");
	phrase_print_next(&fixture->report, 6, "whatif", "--fix 1");
	ASSERT_CONTAINS(printed(fixture, 0),
			"percept whatif 'my build.dat' --select cc --to 1s --fix 1\n");
}

/* The lengths of the bars for 30 and 15. */
static void expect_bars(size_t terminal_width, double whole, size_t first, size_t second)
{
	REPORT_FIXTURE(fixture, build_story, NULL);
	AUTO(table)
	struct table *table = table_new("t", (struct column[]){ { .name = "n" }, { 0 } });

	fixture->report.terminal.width = terminal_width;
	fixture->report.terminal.utf8 = false;
	table_add_row(table, (struct cell[]){ cell_integer(30) });
	table_add_row(table, (struct cell[]){ cell_integer(15) });
	phrase_add_bars(&fixture->report, table, "n", whole);
	ASSERT_INT(strlen(table_text(table, 0, "bar")), first);
	ASSERT_INT(strlen(table_text(table, 1, "bar")), second);
}

static void a_full_bar_is_the_whole_or_the_largest_and_from_10_to_30_wide(void)
{
	expect_bars(0, 0, 30, 15);
	expect_bars(200, 90, 10, 5);
	expect_bars(8, 0, 10, 5);
}

SUITE("phrases", TEST(an_exit_is_a_code_a_signal_or_nothing), TEST(only_a_count_of_one_is_singular),
      TEST(the_next_command_can_be_pasted_and_keeps_the_focus),
      TEST(a_full_bar_is_the_whole_or_the_largest_and_from_10_to_30_wide));
