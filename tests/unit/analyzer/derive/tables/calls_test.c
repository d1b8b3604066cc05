#include "tests/unit/analyzer/stories.h"

#define SPLITS                                                                                    \
	"SELECT function, dur, running_ns, runnable_ns, blocked_ns, unknown_ns, blocked_on FROM " \
	"call ORDER BY id"

static void a_calls_time_is_split_by_its_threads_states(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store, SPLITS, "compile|73|39|14|20|0|disk load|35|11|4|20|0|disk");
}

static void a_call_that_begins_in_the_window_is_split_to_its_end(void)
{
	AUTO(store) struct store *store = story_load(build_story, BETWEEN("40ns", "46ns"));

	ASSERT_ROWS(store, SPLITS, "load|35|11|4|20|0|disk");
}

static void a_selection_leaves_out_other_threads_calls(void)
{
	AUTO(store) struct store *store = story_load(build_story, SELECTING("hog"));

	ASSERT_ROWS(store, "SELECT count(*) FROM call", "0");
}

/* f waits for a timer for 2 ns, and then for thread 20 for 9 ns. g never returns. */
static void the_longest_wait_is_named_and_an_unfinished_call_is_not_split(void)
{
	AUTO(store)
	struct store *store =
		story_load("{'ts':0,'type':'switch','next_tid':10}\n"
			   "{'ts':1,'type':'call_enter','function':'f','stack_pointer':900}\n"
			   "{'ts':5,'type':'switch','next_tid':0}\n"
			   "{'ts':7,'type':'timer_enter','context':'hardirq'}\n"
			   "{'type':'waking','target_tid':10,'context':'hardirq'}\n"
			   "{'type':'timer_exit','context':'hardirq'}\n"
			   "{'type':'switch','next_tid':10}\n"
			   "{'ts':10,'type':'switch','next_tid':20}\n"
			   "{'ts':19,'type':'waking','target_tid':10}\n"
			   "{'ts':20,'type':'switch','next_tid':10}\n"
			   "{'ts':21,'type':'call_exit','function':'f','stack_pointer':900}\n"
			   "{'ts':22,'type':'call_enter','function':'g','stack_pointer':900}\n"
			   "{'ts':30,'type':'other'}\n",
			   NULL);

	ASSERT_ROWS(store, SPLITS, "f|20|8|1|11|0|task g|-|-|-|-|-|-");
	ASSERT_ROWS(store, "SELECT tid FROM call JOIN thread t ON t.utid = waker_utid", "20");
}

SUITE("tables/calls", TEST(a_calls_time_is_split_by_its_threads_states),
      TEST(a_call_that_begins_in_the_window_is_split_to_its_end),
      TEST(a_selection_leaves_out_other_threads_calls),
      TEST(the_longest_wait_is_named_and_an_unfinished_call_is_not_split));
