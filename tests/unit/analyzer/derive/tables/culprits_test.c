#include "tests/unit/analyzer/stories.h"

static void every_delay_of_the_scope_has_its_holders(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT ts, dur, utid, culprit_utid, held_ns FROM delay_cause ORDER BY ts",
		    "1005|5|3|1|5 1030|10|3|2|10 1070|4|3|-|4 1090|3|1|-|3");
}

/* While 10 queues, 20 runs for 3, 30 for 4, 20 for 2 more, and the CPU is idle for 1. */
static void a_holder_that_ran_twice_has_one_row(void)
{
	AUTO(store)
	struct store *store =
		story_load("{'ts':0,'type':'switch','next_tid':10}\n"
			   "{'ts':10,'type':'switch','prev_state':'R','next_tid':20}\n"
			   "{'ts':13,'type':'switch','prev_state':'R','next_tid':30}\n"
			   "{'ts':17,'type':'switch','next_tid':20}\n"
			   "{'ts':19,'type':'switch','next_tid':0}\n"
			   "{'ts':20,'type':'switch','next_tid':10}\n"
			   "{'ts':30,'type':'other'}\n",
			   SELECTING("10"));

	ASSERT_ROWS(store,
		    "SELECT dur, tid, held_ns FROM delay_cause LEFT JOIN thread t ON t.utid = "
		    "culprit_utid ORDER BY tid",
		    "10|-|1 10|20|5 10|30|4");
}

SUITE("tables/culprits", TEST(every_delay_of_the_scope_has_its_holders),
      TEST(a_holder_that_ran_twice_has_one_row));
