#include "analyzer/report/sql.h"
#include "tests/unit/analyzer/capture.h"

/* sql_print_results() writes to stdout, so tests/cli/sql.bats has its tests. */
static void a_view_is_shown_with_its_comments_but_not_its_query(void)
{
	AUTO(capture) struct capture out = { 0 };

	CU_ASSERT(sql_print_schema(capture_stream(&out), "delay"));
	ASSERT_CONTAINS(capture_text(&out), "-- One whole wait for a CPU.");
	ASSERT_CONTAINS(capture_text(&out), "CREATE VIEW delay (\n\tts, -- ");
	CU_ASSERT_PTR_NULL(strstr(capture_text(&out), "SELECT"));
}

static void private_tables_are_neither_shown_nor_listed(void)
{
	AUTO(capture) struct capture out = { 0 };
	AUTO(buffer) struct buffer names = { 0 };

	CU_ASSERT(!sql_print_schema(capture_stream(&out), "_timeslice"));
	ASSERT_TEXT(capture_text(&out), "");
	sql_add_table_names(&names);
	ASSERT_CONTAINS(buffer_text(&names), " thread ");
	ASSERT_CONTAINS(buffer_text(&names), " sched ");
	CU_ASSERT_PTR_NULL(strstr(buffer_text(&names), " _"));
}

SUITE("report/sql", TEST(a_view_is_shown_with_its_comments_but_not_its_query),
      TEST(private_tables_are_neither_shown_nor_listed));
