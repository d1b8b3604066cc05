#include "tests/unit/analyzer/report/fixture.h"

static void the_scopes_threads_are_listed_by_cpu_time(void)
{
	REPORT_FIXTURE(f, build_story, NULL);

	ASSERT_TEXT(printed(f, report_threads(&f->report, &f->err)),
		    "TID  PID  THREAD     CPU  QUEUED  ASLEEP    IO  UNKNOWN  VOL  INVOL  MIGR\n"
		    " 11   11  cc a.c    46ns    19ns       0  20ns        0    2      1     1\n"
		    " 10   10  make all  17ns     3ns    80ns     0        0    1      0     0\n");
}

SUITE("report/threads", TEST(the_scopes_threads_are_listed_by_cpu_time));
