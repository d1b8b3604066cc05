#include "tests/unit/analyzer/stories.h"

#define TIMES "running_ns, runnable_ns, sleeping_ns, io_ns, unknown_ns"

/* Thread 10 runs for 10 and its sibling 12 for 30, after 5 in the queue. */
static const char two_threads[] =
	"{'ts':0,'type':'task','tid':10,'pid':10,'name':'app'}\n"
	"{'type':'switch','next_tid':10}\n"
	"{'ts':5,'type':'fork','child_tid':12,'thread':true,'name':'worker'}\n"
	"{'type':'wakeup_new','target_tid':12}\n"
	"{'ts':10,'type':'switch','next_tid':12}\n"
	"{'ts':40,'type':'switch','next_tid':0}\n";

static void each_thread_has_its_time_in_each_state(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store, "SELECT name, " TIMES " FROM thread_summary",
		    "make|17|3|80|0|0 hog|10|2|88|0|0 cc|46|19|0|20|0");
}

static void an_exit_is_voluntary_and_a_preemption_is_not(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT voluntary, involuntary, migrations, delay_count, delay_p50_ns, "
		    "delay_max_ns FROM thread_summary",
		    "1|0|0|1|3|3 1|0|0|1|2|2 2|1|1|3|5|10");
}

static void the_scope_leaves_out_the_outsider(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT " TIMES ", threads, delay_count, delay_max_ns FROM scope_summary",
		    "63|22|80|20|0|2|4|10");
}

static void a_delay_that_the_window_cuts_is_time_but_no_delay(void)
{
	AUTO(store) struct store *store = story_load(build_story, BETWEEN("35ns", "60ns"));

	ASSERT_ROWS(store,
		    "SELECT " TIMES
		    ", delay_count, delay_max_ns FROM thread_summary WHERE name = 'cc'",
		    "10|5|0|10|0|0|-");
}

static void a_process_adds_up_its_threads_or_the_selected_ones(void)
{
	AUTO(store) struct store *whole = story_load(two_threads, NULL);
	AUTO(store) struct store *part = story_load(two_threads, SELECTING("worker"));
	const char *sql = "SELECT name, threads, running_ns, runnable_ns FROM process_summary";

	ASSERT_ROWS(whole, sql, "app|2|40|5");
	ASSERT_ROWS(part, sql, "app|1|30|5");
}

SUITE("tables/summary", TEST(each_thread_has_its_time_in_each_state),
      TEST(an_exit_is_voluntary_and_a_preemption_is_not), TEST(the_scope_leaves_out_the_outsider),
      TEST(a_delay_that_the_window_cuts_is_time_but_no_delay),
      TEST(a_process_adds_up_its_threads_or_the_selected_ones));
