#include "tests/unit/analyzer/stories.h"

#define QUEUES                                                                              \
	"SELECT behind_outside_ns / 1000000, beside_idle_ns / 1000000, beside_barred_ns / " \
	"1000000 "                                                                          \
	"FROM queue_summary"

static void each_cpu_s_time_is_split_by_its_use(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	/* CPU 0 is given to cc, hog, cc and make. It idles from 50 to 93. */
	ASSERT_ROWS(store,
		    "SELECT cpu, scope_ns, outside_ns, idle_ns, unknown_ns, switches, migrations "
		    "FROM cpu_summary",
		    "0|47|10|43|0|4|0 1|16|0|84|0|1|1");
}

static void a_holder_is_on_a_cpu_for_which_a_thread_of_the_scope_queues(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	/* cc queues behind make and hog. When hog queues behind cc, that is not the scope's wait.
	 */
	ASSERT_ROWS(store, "SELECT utid, held_ns FROM cpu_holder", "1|5 2|10");
	ASSERT_ROWS(store, "SELECT cpu, idle_while_queued_ns FROM cpu_summary", "0|0 1|15");
}

static void queueing_is_behind_other_work_or_beside_an_idle_or_a_barred_cpu(void)
{
	/* In slices of 4 ms, the first of two tasks of 20 ms ends at 36 ms. */
	AUTO(store)
	struct store *hogged = simulated_load("cpus 1\napp: work 20ms\noutside hog: work 1h\n");
	AUTO(store)
	struct store *pinned =
		simulated_load("app: pin 0; thread w; thread w; join\nw: work 20ms\n");
	AUTO(store)
	struct store *barred =
		simulated_load("taskset 0\napp: thread w; thread w; join\nw: work 20ms\n");

	ASSERT_ROWS(hogged, QUEUES, "16|0|0");
	ASSERT_ROWS(pinned, QUEUES, "0|36|0");
	ASSERT_ROWS(barred, QUEUES, "0|0|36");
}

/* 20 queues for CPU 0 from 10, and 30 from 20. At 50, 30 moves to CPU 1, and runs there at 60. */
static void a_queue_s_length_follows_its_threads_as_they_move(void)
{
	AUTO(store)
	struct store *store =
		story_load("{'ts':0,'type':'switch','next_tid':10}\n"
			   "{'ts':0,'cpu':1,'type':'other','tid':0}\n"
			   "{'ts':10,'type':'waking','target_tid':20,'target_cpu':0}\n"
			   "{'ts':20,'type':'waking','target_tid':30,'target_cpu':0}\n"
			   "{'ts':50,'type':'migrate','target_tid':30,'from_cpu':0,'to_cpu':1}\n"
			   "{'ts':60,'cpu':1,'type':'switch','next_tid':30}\n"
			   "{'ts':100,'type':'other'}\n",
			   SELECTING("10"));

	ASSERT_ROWS(store, "SELECT cpu, queued_ns, max_queued FROM cpu_summary", "0|120|2 1|10|1");
}

SUITE("tables/cpus", TEST(a_queue_s_length_follows_its_threads_as_they_move),
      TEST(each_cpu_s_time_is_split_by_its_use),
      TEST(a_holder_is_on_a_cpu_for_which_a_thread_of_the_scope_queues),
      TEST(queueing_is_behind_other_work_or_beside_an_idle_or_a_barred_cpu));
