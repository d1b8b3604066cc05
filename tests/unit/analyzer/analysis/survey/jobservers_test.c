#include "tests/unit/analyzer/analysis/diagnosed.h"

/*
 * As in GNU make, a sub-make's first job runs in its own slot, and any other takes a token. Here
 * that first job is a chain of its own, and two tokens go round: 48 jobs of 100 ms in 4 slots.
 */
#define TREE(flag)                                                                         \
	"cpus 16\nqueue t 16\nmake " flag ": send t; send t; spawn sub; spawn sub; join\n" \
	"[sub] make -C d{}: spawn own; repeat 12; receive t; spawn cc; end; join\n"        \
	"[own] sh -c chain: work 1200ms\n[cc] cc -c f{}.c: work 100ms~50%; send t\n"

static void sub_makes_that_run_several_jobs_share_the_slots_of_the_flag_above(void)
{
	DIAGNOSE(run, TREE("-j4"));
	size_t waits = 0;

	ASSERT_INT(run.threads[2].jobserver, 1);
	ASSERT_INT(run.threads[3].jobserver, 1);
	for (uint32_t utid = 1; utid < run.diagnosis.survey.focus->utid_limit; utid++)
		waits += run.threads[utid].launch == LAUNCH_SLOT && run.threads[utid].slots == 4;
	/* All but the two that found a token. */
	ASSERT_INT(waits, 22);
}

static void with_no_flag_above_there_is_no_jobserver(void)
{
	DIAGNOSE(run, TREE("all"));

	ASSERT_INT(run.threads[2].jobserver, 0);
}

SUITE("jobservers", TEST(sub_makes_that_run_several_jobs_share_the_slots_of_the_flag_above),
      TEST(with_no_flag_above_there_is_no_jobserver));
