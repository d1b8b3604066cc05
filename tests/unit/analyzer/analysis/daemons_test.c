#include "analyzer/analysis/daemons.h"

#include "tests/unit/analyzer/analysis/diagnosed.h"

enum {
	CLIENT = 1,
	SERVER,
	CRON,
	WRAPPER,
	COMPILER,
	UTIDS
};

static const char cached_build[] =
	"cpus 4\nclient: work 1ms; send 1; receive 2; work 1ms\n"
	"outside server: receive 1; spawn wrapper; join; send 2; sleep 1h\n"
	"outside cron: forever; work 1ms; sleep 9ms; end\n"
	"wrapper: spawn compiler; join\ncompiler: work 50ms\n";

static void the_root_is_the_first_ancestor_beyond_the_scope(void)
{
	DIAGNOSE(run, cached_build);

	ASSERT_INT(daemons_find_root(&run.diagnosis.survey, COMPILER), SERVER);
	ASSERT_INT(daemons_find_root(&run.diagnosis.survey, SERVER), SERVER);
	ASSERT_INT(daemons_find_root(&run.diagnosis.survey, CRON), CRON);
}

/* `selected` has a digit for each thread. */
static void expect_adoption(uint32_t wanted_utid, bool adopts, const char *selected)
{
	DIAGNOSE(run, cached_build);
	struct focus_thread threads[UTIDS];
	bool wanted[UTIDS] = { 0 };
	char digits[UTIDS] = "";

	CU_ASSERT_FATAL(focus_of(run.store)->utid_limit == UTIDS);
	memcpy(threads, focus_of(run.store)->threads, sizeof(threads));
	wanted[wanted_utid] = true;
	ASSERT_INT(daemons_adopt(&run.diagnosis.survey, wanted, threads), adopts);
	for (uint32_t utid = 1; utid < UTIDS; utid++)
		digits[utid - 1] = threads[utid].selected ? '1' : '0';
	ASSERT_TEXT(digits, selected);
}

static void a_daemon_is_adopted_whole_for_any_thread_that_it_started(void)
{
	expect_adoption(SERVER, true, "11011");
	expect_adoption(COMPILER, true, "11011");
}

static void a_process_that_is_not_wanted_or_ends_no_wait_stays_outside(void)
{
	expect_adoption(CLIENT, false, "10000");
	expect_adoption(CRON, false, "10000");
}

SUITE("daemons", TEST(the_root_is_the_first_ancestor_beyond_the_scope),
      TEST(a_daemon_is_adopted_whole_for_any_thread_that_it_started),
      TEST(a_process_that_is_not_wanted_or_ends_no_wait_stays_outside));
