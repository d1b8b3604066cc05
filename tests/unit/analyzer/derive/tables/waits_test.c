#include "tests/unit/analyzer/stories.h"

static void each_wait_has_what_ended_it(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT utid, wake_source, waker_utid, count, total_ns FROM wait_summary ORDER "
		    "BY 1, 2",
		    "1|task|3|1|80 2|timer|-|1|28 2|unknown|-|1|60 3|disk|-|1|20");
}

/* During make's wait one of the two CPUs is spare for 60 ns, and both are for the disk's 20 ns. */
static void a_wait_is_weighed_by_the_spare_cpus_and_the_stall_that_it_ends(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT utid, spare_ns, stall_ns FROM wait_summary WHERE utid IN focus_thread "
		    "ORDER BY 1",
		    "1|50|0 3|20|20");
}

/* 10 waits for 20 for 3 ns, for 30 for 7 ns, and for 20 again for 4 ns. */
static void waits_for_one_waker_share_a_row(void)
{
	AUTO(store)
	struct store *store = story_load("{'ts':0,'type':'switch','next_tid':10}\n"
					 "{'cpu':1,'type':'switch','next_tid':20}\n"
					 "{'cpu':2,'type':'switch','next_tid':30}\n"
					 "{'ts':10,'type':'switch','next_tid':0}\n"
					 "{'ts':13,'cpu':1,'type':'waking','target_tid':10}\n"
					 "{'ts':14,'type':'switch','next_tid':10}\n"
					 "{'ts':20,'type':'switch','next_tid':0}\n"
					 "{'ts':27,'cpu':2,'type':'waking','target_tid':10}\n"
					 "{'ts':28,'type':'switch','next_tid':10}\n"
					 "{'ts':30,'type':'switch','next_tid':0}\n"
					 "{'ts':34,'cpu':1,'type':'waking','target_tid':10}\n"
					 "{'ts':35,'type':'switch','next_tid':10}\n",
					 NULL);

	ASSERT_ROWS(store,
		    "SELECT tid, count, total_ns, max_ns, squares FROM wait_summary JOIN thread t "
		    "ON t.utid = waker_utid ORDER BY 1",
		    "20|2|7|4|25.0 30|1|7|7|49.0");
}

static void a_thread_is_alone_while_it_runs_and_a_process_while_it_is_active(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store, "SELECT * FROM thread_alone", "1|12|1093|7 3|46|1010|20");
	ASSERT_ROWS(store, "SELECT * FROM process_alone", "1|15 3|60");
}

/* A hundredth of the wall time is 10 ns. The thread sleeps from 100 to 105, and from 600 to 650. */
static void a_short_break_does_not_end_a_stretch_alone(void)
{
	AUTO(store)
	struct store *store = story_load("{'ts':0,'type':'switch','next_tid':10}\n"
					 "{'ts':100,'type':'switch','next_tid':0}\n"
					 "{'ts':105,'type':'waking','target_tid':10}\n"
					 "{'type':'switch','next_tid':10}\n"
					 "{'ts':600,'type':'switch','next_tid':0}\n"
					 "{'ts':650,'type':'waking','target_tid':10}\n"
					 "{'type':'switch','next_tid':10}\n"
					 "{'ts':1000,'type':'other'}\n",
					 NULL);

	ASSERT_ROWS(store, "SELECT alone_ns, longest_ts, longest_ns FROM thread_alone",
		    "945|0|600");
}

/* Each of 501 threads waits for 1 ns for each of the 500 others. That is 500 pairs too many. */
static void beyond_the_limit_a_wait_loses_its_waker_but_not_its_time(void)
{
	AUTO(buffer) struct buffer lines = { 0 };

	buffer_add_text(&lines, "{'ts':0,'type':'switch','next_tid':1}\n");
	for (int waiter = 1; waiter <= 501; waiter++) {
		for (int waker = 1; waker <= 501; waker++)
			if (waker != waiter)
				buffer_printf(&lines,
					      "{'type':'switch','next_tid':%d}\n"
					      "{'ts':'+1ns','type':'waking','target_tid':%d}\n"
					      "{'type':'switch','prev_state':'R','next_tid':%d}\n",
					      waker, waiter, waiter);
		if (waiter < 501)
			buffer_printf(&lines, "{'type':'switch','prev_state':'R','next_tid':%d}\n",
				      waiter + 1);
	}

	AUTO(store) struct store *store = story_load(lines.data, NULL);

	ASSERT_ROWS(
		store,
		"SELECT count(*), count(waker_utid), sum(count), sum(total_ns) FROM wait_summary",
		"250001|250000|250500|250500");
}

SUITE("tables/waits", TEST(each_wait_has_what_ended_it),
      TEST(a_wait_is_weighed_by_the_spare_cpus_and_the_stall_that_it_ends),
      TEST(waits_for_one_waker_share_a_row),
      TEST(a_thread_is_alone_while_it_runs_and_a_process_while_it_is_active),
      TEST(a_short_break_does_not_end_a_stretch_alone),
      TEST(beyond_the_limit_a_wait_loses_its_waker_but_not_its_time));
