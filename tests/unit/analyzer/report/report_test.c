#include "tests/unit/analyzer/report/fixture.h"

#define THREADS "schema/reports/threads.sql"

/* Adds the tables "first" and "second", which both list cc and then make, and orders the second. */
static int print_two(struct report_fixture *f, size_t text_limit)
{
	struct table *second = NULL;

	ASSERT_INT(report_query(&f->report, "first", THREADS, NULL, NULL, NULL, &f->err), 0);
	ASSERT_INT(report_query(&f->report, "second", THREADS, NULL, NULL, &second, &f->err), 0);

	int rc = report_order(&f->report, second, text_limit, &f->err);

	return rc < 0 ? rc : report_print(&f->report, &f->err);
}

static void text_leaves_out_ids_and_shows_durations_with_units(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	f->report.table = "second";
	ASSERT_TEXT(printed(f, print_two(f, 1)),
		    "TID  PID  THREAD  NAME  RUNNING  RUNNABLE  SLEEPING    IO  UNKNOWN  VOLUNTARY "
		    " INVOLUNTARY  MIGRATIONS  USER  SYSTEM  IRQ  STEAL   OWN\n"
		    " 11   11  cc a.c  cc       46ns      19ns         0  20ns        0          2 "
		    "           1           1     -       -    -      -  46ns\n"
		    "... and 1 more\n");
}

static void csv_has_the_main_table_alone_sorted_and_limited(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	f->report.format = FORMAT_CSV;
	f->report.sort = "sleeping";
	f->report.limit = 1;
	ASSERT_TEXT(printed(f, print_two(f, 0)),
		    "utid,upid,tid,pid,thread,name,running_ns,runnable_ns,sleeping_ns,io_ns,"
		    "unknown_ns,voluntary,involuntary,migrations,user_ns,system_ns,irq_ns,steal_ns,"
		    "own_ns\n"
		    "1,1,10,10,make all,make,17,3,80,0,0,1,0,0,,,,,17\n");
}

static void json_has_every_table_and_row_and_the_recordings_warnings(void)
{
	AUTO(mem) char *lines = mem_printf("{'type':'warning','text':'odd'}\n%s", build_story);
	REPORT_FIXTURE(f, lines, NULL);

	report_cleanup(&f->report);
	ASSERT_INT(report_init(&f->report, f->store, capture_stream(&f->out), &f->err), 0);
	f->report.format = FORMAT_JSON;
	report_warn(&f->report, "%d more", 1);

	const char *json = printed(f, print_two(f, 1));

	ASSERT_JSON(json, "/warnings", "['odd','1 more']");
	ASSERT_JSON(json, "/tables/first/0/tid", "11");
	ASSERT_JSON(json, "/tables/second/1/tid", "10");
}

static void an_unknown_table_is_refused_with_those_that_exist(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	f->report.table = "third";
	ASSERT_TEXT(printed(f, print_two(f, 0)), "this report has no table \"third\"");
	ASSERT_TEXT(f->err.remedy, "It has: second, first.");
}

static void the_sql_shown_has_its_parameters_and_gives_the_same_rows(void)
{
	const struct parameter parameters[] = { { ":upid", 3, NULL }, { ":utid", 0, NULL }, { 0 } };
	REPORT_FIXTURE(f, build_story, NULL);

	f->report.show_sql = true;
	ASSERT_INT(report_query(&f->report, "cpus", "schema/reports/show_cpus.sql", parameters,
				NULL, NULL, &f->err),
		   0);
	ASSERT_ROWS(f->store, printed(f, report_print(&f->report, &f->err)),
		    "0|2|30|10|50 1|1|16|74|90");
}

SUITE("report", TEST(text_leaves_out_ids_and_shows_durations_with_units),
      TEST(csv_has_the_main_table_alone_sorted_and_limited),
      TEST(json_has_every_table_and_row_and_the_recordings_warnings),
      TEST(an_unknown_table_is_refused_with_those_that_exist),
      TEST(the_sql_shown_has_its_parameters_and_gives_the_same_rows));
