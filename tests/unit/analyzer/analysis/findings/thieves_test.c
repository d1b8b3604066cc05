/* Each answer is worked out from the script's own times. */
#include "tests/unit/analyzer/robbed.h"

#define FINDINGS "SELECT kind, CAST(round(cost_ns / 1e6) AS INT) FROM finding ORDER BY rank"
#define SAYS(words) "SELECT count(*) FROM finding WHERE text LIKE '%" words "%'"
#define ONE_THREAD "cpus 1\napp: work 1s\n"

static void a_softirq_on_the_path_is_to_gain_and_is_named(void)
{
	ROBBED(ONE_THREAD, NET_RX(200, 280, 0));

	ASSERT_ROWS(store, FINDINGS, "interrupted|80");
	ASSERT_ROWS(store, SAYS("lost 80.0ms (8% of wall time)%softirq \"NET_RX\" took 100%"), "1");
	ASSERT_ROWS(store,
		    "SELECT (f.start_ts - origin_ts) / 1000000, (f.end_ts - origin_ts) / 1000000 "
		    "FROM finding f, focus",
		    "200|280");
}

static void less_than_a_twentieth_is_no_finding(void)
{
	ROBBED(ONE_THREAD, NET_RX(200, 245, 0));

	ASSERT_ROWS(store, FINDINGS, "");
}

static void delivering_its_own_packets_is_a_thread_s_work(void)
{
	ROBBED(ONE_THREAD, { 200, "'type':'softirq_raise','vector':3,'tid':100" },
	       NET_RX(200, 400, 0));

	ASSERT_ROWS(store, FINDINGS, "");
	ASSERT_ROWS(store, "SELECT kind, total_ns / 1000000 FROM thread_thief", "loopback|200");
}

static void time_taken_off_the_path_beside_an_idle_cpu_is_not_to_gain(void)
{
	ROBBED("cpus 3\napp: pin 0; thread side; work 1s; join\nside: pin 1; work 500ms\n",
	       NET_RX(100, 400, 1));

	ASSERT_ROWS(store, "SELECT total_ns / 1000000 FROM thread_thief", "300");
	ASSERT_ROWS(store, "SELECT count(*) FROM finding WHERE kind = 'interrupted'", "0");
}

static void a_gain_ends_where_another_thread_becomes_the_path(void)
{
	ROBBED("app: thread side; pin 0; work 1s; join\nside: pin 1; work 900ms\n",
	       NET_RX(100, 400, 0));

	ASSERT_ROWS(store, "SELECT cost_ns / 1000000 FROM finding WHERE kind = 'interrupted'",
		    "100");
}

/* 800 ms of true work, split over two CPUs, would end after 400 ms: 600 are to gain in all. */
static void stolen_time_is_taken_out_of_other_findings(void)
{
	ROBBED("app: pin 0; work 1s\n", NET_RX(200, 400, 0));

	ASSERT_ROWS(store, FINDINGS, "serial|400 interrupted|200");
}

/* A fifth of both CPUs is gone, so the same work would take four fifths of the time. */
static void steal_from_full_cpus_delays_all_the_work(void)
{
	ROBBED("app: thread w; thread w; thread w; thread w; join\nw: work 500ms\n",
	       STEAL(1000, 1000, 0, 200), STEAL(1000, 1000, 1, 200));

	ASSERT_ROWS(store, FINDINGS, "steal|200");
}

static void one_step_of_the_counter_is_no_steal(void)
{
	ROBBED("cpus 1\napp: work 100ms\n", STEAL(100, 100, 0, 10));

	ASSERT_ROWS(store, FINDINGS, "");
}

static void an_interrupt_that_the_hypervisor_held_up_is_steal(void)
{
	ROBBED(ONE_THREAD, NET_RX(210, 290, 0), STEAL(300, 100, 0, 80));

	ASSERT_ROWS(store, FINDINGS, "steal|80");
}

static void reclaim_is_memory_bound(void)
{
	ROBBED(ONE_THREAD, RECLAIM(100, 400, 0, "cgroup"), RECLAIM(500, 600, 0, "compaction"));

	ASSERT_ROWS(store, FINDINGS, "memory_bound|400");
	ASSERT_ROWS(store, SAYS("reclaim at a cgroup''s limit took 75%"), "1");
}

#define FAULTING "cpus 1\napp: repeat 100; work 4ms; disk 6ms; end\n"
/* clang-format off */
#define FAULTS { 999, "'type':'memory','pid':100,'resident_bytes':4096,'major_faults':107" }
#define NO_FAULTS_YET { 1, "'type':'memory','pid':100,'resident_bytes':4096,'major_faults':7" }
/* clang-format on */

static void major_faults_are_memory_bound_while_memory_is_short(void)
{
	ROBBED(FAULTING, NO_FAULTS_YET, FAULTS,
	       { 1000, "'type':'pressure','dur':1000000000,'memory_ns':600000000" });

	ASSERT_ROWS(store, FINDINGS, "memory_bound|600");
	ASSERT_ROWS(store, SAYS("major faults took 100%"), "1");
}

static void major_faults_with_memory_to_spare_are_waits_for_the_disk(void)
{
	ROBBED(FAULTING, NO_FAULTS_YET, FAULTS,
	       { 1000, "'type':'pressure','dur':1000000000,'memory_ns':0" });

	ASSERT_ROWS(store, FINDINGS, "io_bound|600");
}

static void a_service_is_held_back_by_what_its_threads_lose(void)
{
	ROBBED("cpus 1\nattach 1s\nserver: forever; work 1h; end\n", NET_RX(500, 580, 0));

	ASSERT_ROWS(store, FINDINGS, "saturated|920 interrupted|80");
}

static void a_pool_s_small_losses_do_not_add_up(void)
{
	ROBBED("cpus 3\nattach 1s\nserver: thread w; thread w; thread w; join\nw: work 1h\n",
	       NET_RX(100, 140, 0), NET_RX(300, 340, 1), NET_RX(500, 540, 2));

	ASSERT_ROWS(store, "SELECT sum(softirq_ns) / 1000000 FROM thread_stolen", "120");
	ASSERT_ROWS(store, "SELECT count(*) FROM finding WHERE kind = 'interrupted'", "0");
}

SUITE("findings/thieves", TEST(a_softirq_on_the_path_is_to_gain_and_is_named),
      TEST(less_than_a_twentieth_is_no_finding),
      TEST(delivering_its_own_packets_is_a_thread_s_work),
      TEST(time_taken_off_the_path_beside_an_idle_cpu_is_not_to_gain),
      TEST(a_gain_ends_where_another_thread_becomes_the_path),
      TEST(stolen_time_is_taken_out_of_other_findings),
      TEST(steal_from_full_cpus_delays_all_the_work), TEST(one_step_of_the_counter_is_no_steal),
      TEST(an_interrupt_that_the_hypervisor_held_up_is_steal), TEST(reclaim_is_memory_bound),
      TEST(major_faults_are_memory_bound_while_memory_is_short),
      TEST(major_faults_with_memory_to_spare_are_waits_for_the_disk),
      TEST(a_service_is_held_back_by_what_its_threads_lose),
      TEST(a_pool_s_small_losses_do_not_add_up));
