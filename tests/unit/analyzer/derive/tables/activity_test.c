#include "tests/unit/analyzer/stories.h"

/* 2,000 ns take 200 buckets of 10 ns. The thread runs from 0 to 13, and queues from 1,985 on. */
static const char short_run[] = "{'ts':0,'type':'switch','next_tid':10}\n"
				"{'ts':13,'type':'switch','next_tid':0}\n"
				"{'ts':1985,'type':'waking','target_tid':10}\n"
				"{'ts':2000,'type':'other'}\n";

static void a_process_has_rows_only_where_it_was_active(void)
{
	AUTO(store) struct store *store = story_load(short_run, NULL);

	ASSERT_ROWS(store, "SELECT bucket, running, runnable, io FROM process_activity",
		    "0|1.0|0.0|0.0 1|0.3|0.0|0.0 198|0.0|0.5|0.0 199|0.0|1.0|0.0");
}

static void a_cpu_has_a_row_for_every_bucket(void)
{
	AUTO(store) struct store *store = story_load(short_run, NULL);

	ASSERT_ROWS(store, "SELECT count(*), min(dur), max(ts + dur) FROM activity_bucket",
		    "200|10|2000");
	ASSERT_ROWS(store, "SELECT count(*) FROM cpu_activity", "200");
	ASSERT_ROWS(store, "SELECT bucket, busy FROM cpu_activity WHERE busy", "0|1.0 1|0.3");
}

static void cpus_count_outside_work_and_processes_do_not(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT upid, sum(running * dur), sum(runnable * dur), sum(io * dur) FROM "
		    "process_activity JOIN activity_bucket USING (bucket) GROUP BY 1",
		    "1|17.0|3.0|0.0 3|46.0|19.0|20.0");
	ASSERT_ROWS(store,
		    "SELECT cpu, sum(busy * dur) FROM cpu_activity JOIN activity_bucket USING "
		    "(bucket) GROUP BY 1",
		    "0|57.0 1|16.0");
}

static void lost_time_is_unknown_and_not_busy(void)
{
	AUTO(store)
	struct store *store = story_load("{'ts':0,'type':'switch','next_tid':10}\n"
					 "{'ts':10,'type':'other'}\n"
					 "{'ts':40,'type':'lost','count':3}\n"
					 "{'type':'switch','prev_tid':10,'next_tid':0}\n"
					 "{'ts':50,'type':'other'}\n",
					 NULL);

	ASSERT_ROWS(store,
		    "SELECT sum(busy * dur), sum(unknown * dur) FROM cpu_activity JOIN "
		    "activity_bucket USING (bucket)",
		    "10.0|30.0");
}

SUITE("tables/activity", TEST(a_process_has_rows_only_where_it_was_active),
      TEST(a_cpu_has_a_row_for_every_bucket), TEST(cpus_count_outside_work_and_processes_do_not),
      TEST(lost_time_is_unknown_and_not_busy));
