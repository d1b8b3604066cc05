#include "tests/unit/analyzer/report/fixture.h"

/* Process 10 has the threads "app" and "worker", which run for 10 and 30. Process 20, "app", runs
 * for 5. */
static const char two_apps[] = "{'ts':0,'type':'task','tid':10,'pid':10,'name':'app'}\n"
			       "{'type':'task','tid':12,'pid':10,'name':'worker'}\n"
			       "{'type':'task','tid':20,'pid':20,'name':'app'}\n"
			       "{'type':'switch','next_tid':10}\n"
			       "{'ts':10,'type':'waking','target_tid':12}\n"
			       "{'type':'switch','next_tid':12}\n"
			       "{'ts':40,'type':'waking','target_tid':20}\n"
			       "{'type':'switch','next_tid':20}\n"
			       "{'ts':45,'type':'switch','next_tid':0}\n";

static void a_process_has_its_life_its_time_and_its_neighbours(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	ASSERT_CONTAINS(printed(f, report_show(&f->report, "cc", &f->err)),
			"Process   11 cc a.c\n"
			"Program   /bin/cc\n"
			"Parent    10 make all\n"
			"Life      from 5ns to 90ns (85ns); exit 1\n"
			"Time      running 46ns, queued 19ns, asleep 0, in I/O 20ns\n"
			"Switches  2 voluntary, 1 involuntary; 1 migrations\n");
	ASSERT_TABLE(table_named(f, "waits"), "waker total_ns", "(disk)|20");
	ASSERT_TABLE(table_named(f, "woke"), "thread", "make all");
	ASSERT_TABLE(table_named(f, "cpus"), "cpu running_ns", "0|30 1|16");
}

static void a_life_that_overlaps_the_recording_has_no_length(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	ASSERT_CONTAINS(printed(f, report_show(&f->report, "make", &f->err)),
			"Life      from before the recording to after its end\n");
	ASSERT_TABLE(table_named(f, "children"), "command dur", "cc a.c|85");
}

static void one_thread_of_several_is_shown_by_itself(void)
{
	REPORT_FIXTURE(f, two_apps, NULL);
	const char *text = printed(f, report_show(&f->report, "worker", &f->err));

	ASSERT_CONTAINS(text, "Thread    12 worker\nProcess   10 app\n");
	ASSERT_CONTAINS(text, "running 30ns");
}

static void of_several_processes_it_is_the_one_that_ran_most(void)
{
	REPORT_FIXTURE(f, two_apps, NULL);

	f->report.format = FORMAT_JSON;
	ASSERT_CONTAINS(printed(f, report_show(&f->report, "app", &f->err)), "matches 2 processes");
	ASSERT_TABLE(table_named(f, "process"), "pid running_ns", "10|40");
}

static void a_process_that_is_dead_in_the_window_is_refused(void)
{
	REPORT_FIXTURE(f, build_story, BETWEEN("95ns", NULL));

	ASSERT_TEXT(printed(f, report_show(&f->report, "cc", &f->err)),
		    "\"cc\" was not alive in that window");
}

SUITE("report/show", TEST(a_process_has_its_life_its_time_and_its_neighbours),
      TEST(a_life_that_overlaps_the_recording_has_no_length),
      TEST(one_thread_of_several_is_shown_by_itself),
      TEST(of_several_processes_it_is_the_one_that_ran_most),
      TEST(a_process_that_is_dead_in_the_window_is_refused));
