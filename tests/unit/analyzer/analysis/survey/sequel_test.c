#include "tests/unit/analyzer/analysis/diagnosed.h"

enum {
	HASHER = 2,
	LOADER,
	SPINNER,
	TICKER
};

/* At 100 ms the hasher runs and the loader waits. Which of them ends last depends on `work`. */
#define SCRIPT(work)                                                                         \
	"cpus 8\napp: thread hasher; thread loader; background spinner; background ticker; " \
	"join; work 5ms; exit_group\n"                                                       \
	"hasher: work " work "\nloader: disk 120ms; work 100ms\nspinner: work 1h\n"          \
	"ticker: repeat 9; sleep 20ms; work 10us; end\n"

static void a_window_s_path_ends_in_the_thread_that_the_job_s_end_depends_on(void)
{
	DIAGNOSE_FOCUS(short_hash, SCRIPT("150ms"), BETWEEN(NULL, "100ms"));
	DIAGNOSE_FOCUS(long_hash, SCRIPT("300ms"), BETWEEN(NULL, "100ms"));

	ASSERT_INT(short_hash.diagnosis.survey.last_utid, LOADER);
	ASSERT_INT(long_hash.diagnosis.survey.last_utid, HASHER);
}

static void a_thread_that_will_be_killed_or_that_only_ticks_is_a_bystander(void)
{
	DIAGNOSE_FOCUS(run, SCRIPT("150ms"), BETWEEN(NULL, "100ms"));

	CU_ASSERT(run.threads[SPINNER].is_bystander);
	CU_ASSERT(run.threads[TICKER].is_bystander);
	CU_ASSERT(!run.threads[HASHER].is_bystander);
	/* It has not run at all, but it is the path. */
	CU_ASSERT(!run.threads[LOADER].is_bystander);
}

static void a_window_that_has_the_job_s_end_needs_no_sequel(void)
{
	DIAGNOSE_FOCUS(run, SCRIPT("150ms"), BETWEEN("100ms", NULL));

	CU_ASSERT(run.threads[SPINNER].was_killed);
	CU_ASSERT(!run.threads[SPINNER].is_bystander);
}

SUITE("sequel", TEST(a_window_s_path_ends_in_the_thread_that_the_job_s_end_depends_on),
      TEST(a_thread_that_will_be_killed_or_that_only_ticks_is_a_bystander),
      TEST(a_window_that_has_the_job_s_end_needs_no_sequel));
