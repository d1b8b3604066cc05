#include "tests/unit/analyzer/stories.h"

static void the_longest_delay_comes_first_with_its_culprit(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT rank, ts, dur, utid, kind, cpu, waker_utid, wake_source, culprit_utid, "
		    "held_ns, holders FROM worst_delay",
		    "1|1030|10|3|preemption|0|-|-|2|10|1 "
		    "2|1005|5|3|wakeup|0|1|task|1|5|1 "
		    "3|1070|4|3|wakeup|1|-|disk|-|4|0 "
		    "4|1090|3|1|wakeup|0|3|task|-|3|0");
}

static void of_several_holders_the_longest_is_the_culprit(void)
{
	AUTO(store)
	struct store *store =
		story_load("{'ts':0,'type':'switch','next_tid':10}\n"
			   "{'ts':10,'type':'switch','prev_state':'R','next_tid':20}\n"
			   "{'ts':13,'type':'switch','next_tid':30}\n"
			   "{'ts':20,'type':'switch','next_tid':10}\n"
			   "{'ts':30,'type':'other'}\n",
			   SELECTING("10"));

	ASSERT_ROWS(store,
		    "SELECT dur, tid, held_ns, holders FROM worst_delay JOIN thread t ON t.utid = "
		    "culprit_utid",
		    "10|30|7|2");
}

/*
 * 7 and 2,000 share no factor, so the first delays are each even length from 2 to 4,000 ns, in a
 * mixed order. The thousandth longest is then 2,002, and a last one of 2,003 must take its place.
 */
static void only_the_thousand_longest_are_kept(void)
{
	AUTO(buffer) struct buffer lines = { 0 };

	buffer_add_text(&lines, "{'ts':0,'type':'switch','next_tid':10}\n");
	for (int i = 0; i <= 2000; i++)
		buffer_printf(&lines,
			      "{'ts':'+1ns','type':'switch','prev_state':'R','next_tid':0}\n"
			      "{'ts':'+%dns','type':'switch','next_tid':10}\n",
			      i < 2000 ? 2 + 2 * (i * 7 % 2000) : 2003);
	buffer_add_text(&lines, "{'ts':'+1ns','type':'other'}\n");

	AUTO(store) struct store *store = story_load(lines.data, NULL);

	ASSERT_ROWS(store, "SELECT count(*), sum(dur = 4002 - 2 * rank), min(dur) FROM worst_delay",
		    "1000|999|2003");
}

SUITE("tables/worst", TEST(the_longest_delay_comes_first_with_its_culprit),
      TEST(of_several_holders_the_longest_is_the_culprit),
      TEST(only_the_thousand_longest_are_kept));
