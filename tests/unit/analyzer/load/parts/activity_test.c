/* Block requests, idle states, hotplug and throttling, as stories whose answers were worked out on
 * paper. */
#include "tests/unit/analyzer/model/lines.h"

static void a_request_lasts_until_the_completion_of_its_sector(void)
{
	STORY(SWITCH(0, 0, "R", 1),
	      LINE(2, "block_issue", ",'major':8,'sector':64,'sectors':8,'operation':'R'"),
	      LINE(3, "block_issue", ",'major':8,'sector':72,'sectors':1,'operation':'W'"),
	      IN("hardirq", 9, "block_complete", ",'major':8,'sector':64,'sectors':8,'error':-5"),
	      END(20));

	ASSERT_ROWS(store,
		    "SELECT ts, dur, utid, device, operation, sector, bytes, error FROM "
		    "block_request ORDER BY ts",
		    "2|7|1|8:0|R|64|4096|-5 3|-|1|8:0|W|72|512|-");
}

static void a_flush_is_paired_whatever_its_sector(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(2, "block_issue", ",'sector':0"),
	      LINE(6, "block_complete", ",'sector':77"), LINE(7, "block_issue", ",'sector':0"),
	      LINE(8, "block_issue", ",'sector':0"), LINE(9, "block_complete", ""), END(20));

	ASSERT_ROWS(store, "SELECT ts, dur, sector FROM block_request ORDER BY ts",
		    "2|4|- 7|-|- 8|1|-");
}

static void an_idle_state_ends_on_leaving_or_at_the_stop_and_is_dropped_at_a_loss(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "cpu_idle", ",'state':2"),
	      LINE(4, "cpu_idle", ",'state':-1"), LINE(5, "cpu_idle", ",'state':1"),
	      LINE(8, "lost", ""), LINE(12, "cpu_idle", ",'state':3"), END(20));

	ASSERT_ROWS(store, "SELECT ts, dur, cpu, state FROM cpu_idle", "1|3|0|2 12|8|0|3");
}

static void hotplug_is_listed(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(3, "cpu_online", ",'target_cpu':1,'online':false"),
	      LINE(7, "cpu_online", ",'target_cpu':1"), END(20));

	ASSERT_ROWS(store, "SELECT ts, cpu, online FROM cpu_hotplug", "3|1|0 7|1|1");
}

static void throttling_is_the_growth_between_readings(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "throttle", ",'periods':10,'throttled_ns':100"),
	      LINE(5, "throttle", ",'periods':13,'throttled_periods':2,'throttled_ns':160"),
	      LINE(9, "throttle", ",'periods':1"), END(20));

	ASSERT_ROWS(store,
		    "SELECT ts, dur, periods, throttled_periods, throttled_ns FROM cgroup_throttle",
		    "1|4|3|2|60 5|4|0|0|0");
}

SUITE("load_activity", TEST(a_request_lasts_until_the_completion_of_its_sector),
      TEST(a_flush_is_paired_whatever_its_sector),
      TEST(an_idle_state_ends_on_leaving_or_at_the_stop_and_is_dropped_at_a_loss),
      TEST(hotplug_is_listed), TEST(throttling_is_the_growth_between_readings));
