#include "analyzer/analysis/replay/served.h"
#include "tests/unit/analyzer/analysis/diagnosed.h"

static void a_daemons_work_is_shared_among_those_that_wait_for_it(void)
{
	DIAGNOSE(run, "client: receive 1\noutside daemon: work 20ms; send 1\n");
	AUTO(served) struct served served = { 0 };
	const struct change running = { .utid = 2, .state = STATE_RUNNING },
			    asleep = { .utid = 2, .state = STATE_SLEEPING };

	served_begin(&served, &run.diagnosis.survey);
	ASSERT_INT(served.daemons[1], 0);
	CU_ASSERT_NOT_EQUAL(served.daemons[2], 0);
	/* It runs from 0 to 50. One waits from 10 to 70, and another from 30 to 60. */
	served_take_step(&served, &(struct step){ .from = asleep, .to = running }, 0);
	ASSERT_INT(served_add_waiter(&served, 2, 1, 10).work_ns, 0);
	ASSERT_INT(served_add_waiter(&served, 2, 1, 30).work_ns, 20);
	served_take_step(&served, &(struct step){ .from = running, .to = asleep }, 50);
	ASSERT_INT(served_add_waiter(&served, 2, -1, 60).work_ns, 30);
	ASSERT_INT(served_add_waiter(&served, 2, -1, 70).work_ns, 30);
}

SUITE("served", TEST(a_daemons_work_is_shared_among_those_that_wait_for_it));
