/* Stories whose answers were worked out on paper. */
#include "tests/unit/analyzer/stories.h"

#define THIEVES \
	"SELECT kind, name, count, total_ns, scope_ns, max_ns FROM thief_summary ORDER BY 1, 2"
#define RUNS "{'ts':0,'type':'switch','next_tid':10}\n"
#define ENDS "{'ts':1000,'type':'other'}\n"

/* A softirq from 100 to 200 has a device's interrupt of 10 and the timer's of 30 within it. */
static const char nested[] = RUNS "{'ts':100,'type':'softirq_enter','vector':3}\n"
				  "{'ts':110,'type':'irq_enter','irq':5,'name':'eth0'}\n"
				  "{'ts':120,'type':'irq_exit','irq':5}\n"
				  "{'ts':150,'type':'vector_enter','name':'local_timer'}\n"
				  "{'ts':155,'type':'timer_enter','context':'hardirq'}\n"
				  "{'ts':175,'type':'timer_exit','context':'hardirq'}\n"
				  "{'ts':180,'type':'vector_exit'}\n"
				  "{'ts':200,'type':'softirq_exit','vector':3}\n"
				  "{'ts':500,'type':'switch','next_tid':0}\n"
				  "{'ts':600,'type':'irq_enter','irq':5,'name':'eth0'}\n"
				  "{'ts':640,'type':'irq_exit','irq':5}\n" ENDS;

static void an_interrupt_s_time_is_without_those_within_it(void)
{
	AUTO(store) struct store *store = story_load(nested, NULL);

	ASSERT_ROWS(
		store, THIEVES,
		"hardirq|eth0|2|50|10|40 softirq|NET_RX|1|60|60|60 vector|local_timer|1|30|30|30");
	ASSERT_ROWS(store,
		    "SELECT running_ns, own_ns, hardirq_ns, softirq_ns FROM thread_stolen "
		    "JOIN thread_summary USING (utid)",
		    "500|400|40|60");
}

static void a_window_has_its_part_of_an_interrupt(void)
{
	AUTO(store) struct store *store = story_load(nested, BETWEEN("610ns", "900ns"));

	ASSERT_ROWS(store, THIEVES, "hardirq|eth0|1|30|0|30");
}

static void an_entry_and_an_exit_with_a_loss_or_a_switch_between_are_no_pair(void)
{
	AUTO(store)
	struct store *store =
		story_load(RUNS "{'ts':100,'type':'irq_enter','name':'a'}\n"
				"{'ts':200,'type':'lost'}\n"
				"{'ts':300,'type':'irq_exit'}\n"
				"{'ts':400,'type':'softirq_enter'}\n"
				"{'ts':410,'type':'switch','prev_state':'R','next_tid':0}\n"
				"{'ts':420,'type':'switch','next_tid':10}\n"
				"{'ts':430,'type':'softirq_exit'}\n"
				"{'ts':500,'type':'irq_enter','name':'a'}\n"
				"{'ts':600,'type':'irq_enter','name':'b'}\n"
				"{'ts':607,'type':'irq_exit'}\n" ENDS,
			   NULL);

	ASSERT_ROWS(store, THIEVES, "hardirq|b|1|7|7|7");
}

static void many_chunks_of_interrupts_add_up(void)
{
	AUTO(buffer) struct buffer lines = { 0 };

	buffer_add_text(&lines, RUNS);
	for (int i = 0; i < 10000; i++)
		buffer_add_text(&lines, "{'ts':'+1us','type':'softirq_enter','vector':9}\n"
					"{'ts':'+3us','type':'softirq_exit','vector':9}\n");

	AUTO(store) struct store *store = story_load(lines.data, NULL);

	ASSERT_ROWS(store, "SELECT count(*) > 1 FROM _theft_chunk", "1");
	ASSERT_ROWS(store, THIEVES, "softirq|RCU|10000|30000000|30000000|3000");
}

static void steal_is_shared_out_by_time_on_the_cpu(void)
{
	AUTO(store)
	struct store *store = story_load(
		RUNS "{'ts':250,'type':'switch','next_tid':20}\n"
		     "{'ts':500,'type':'cpu_counters','target_cpu':0,'dur':500,'steal_ns':100}\n"
		     "{'ts':750,'type':'switch','next_tid':0}\n"
		     "{'ts':1000,'type':'cpu_counters','target_cpu':0,'dur':500,'steal_ns':40}\n",
		NULL);

	ASSERT_ROWS(store, "SELECT own_ns, steal_ns FROM thread_stolen", "200|50 430|70");
	ASSERT_ROWS(store, THIEVES, "steal|hypervisor|-|140|120|-");
}

static void reclaim_follows_its_thread_to_another_cpu(void)
{
	AUTO(store)
	struct store *store =
		story_load(RUNS "{'ts':100,'type':'reclaim_begin','kind':'cgroup'}\n"
				"{'ts':150,'type':'switch','prev_state':'R','next_tid':0}\n"
				"{'ts':160,'cpu':1,'type':'switch','next_tid':10}\n"
				"{'ts':300,'cpu':1,'type':'reclaim_end','kind':'cgroup'}\n"
				"{'ts':400,'cpu':1,'type':'oom_kill','target_tid':10}\n"
				"{'ts':500,'type':'memory','pid':10,'major_faults':7}\n"
				"{'ts':600,'type':'memory','pid':10,'major_faults':12}\n" ENDS,
			   NULL);

	ASSERT_ROWS(store, "SELECT reclaim_ns FROM thread_stolen", "200");
	ASSERT_ROWS(store, "SELECT ts, utid, allocator_utid FROM oom_kill", "400|1|1");
	ASSERT_ROWS(store, "SELECT major_faults FROM memory_sample", "- 5");
}

SUITE("tables/stolen", TEST(an_interrupt_s_time_is_without_those_within_it),
      TEST(a_window_has_its_part_of_an_interrupt),
      TEST(an_entry_and_an_exit_with_a_loss_or_a_switch_between_are_no_pair),
      TEST(many_chunks_of_interrupts_add_up), TEST(steal_is_shared_out_by_time_on_the_cpu),
      TEST(reclaim_follows_its_thread_to_another_cpu));
