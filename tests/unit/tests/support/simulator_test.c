/* The corpus takes its truth from the simulator, so the simulator is held to sums done on paper. */
#include "tests/support/simulator.h"

#include "analyzer/ingest/jsonl/writer.h"
#include "common/base/units.h"
#include "tests/unit/story.h"

static int64_t wall_us(const char *script)
{
	AUTO(array) simulated_list accounts = { 0 };

	return simulate(script, NULL, NULL, &accounts) / NS_PER_US;
}

static void add_line(void *lines, const struct event *event)
{
	jsonl_add_event(lines, 0, event);
}

static struct store *load(const char *script, simulated_list *accounts)
{
	AUTO(buffer) struct buffer lines = { 0 };

	simulate(script, add_line, &lines, accounts);
	return story_load(lines.data, NULL);
}

static void assert_story(const char *script, const char *sql, const char *expected)
{
	AUTO(array) simulated_list accounts = { 0 };
	AUTO(store) struct store *store = load(script, &accounts);

	ASSERT_ROWS(store, sql, expected);
}

static void slots_limit_the_children_on_256_cpus(void)
{
	ASSERT_INT(wall_us("cpus 256\nmake: repeat 2560; slots 256; spawn cc; end; join\ncc: work "
			   "3ms"),
		   30000);
	ASSERT_INT(wall_us("cpus 256\nmake: repeat 12; slots 4; spawn cc; end; join\ncc: work 3ms"),
		   9000);
}

static void loops_nest_and_can_be_shared(void)
{
	ASSERT_INT(wall_us("a: repeat 3; repeat 4; work 1ms; end; repeat 0; work 1s; end; work "
			   "2ms; end"),
		   18000);
	ASSERT_INT(wall_us("a: thread b; thread b; join\nb: share list 7; work 1ms; end"), 4000);
}

static void each_lock_has_one_holder(void)
{
	ASSERT_INT(wall_us("cpus 4\nm: thread a; thread a; thread a; thread b; join\n"
			   "a: lock x; work 2ms; unlock x\nb: lock y; work 5ms; unlock y"),
		   6000);
}

static void the_last_at_a_barrier_wakes_the_rest(void)
{
	const char *script = "cpus 4\nm: thread quick; thread quick; thread slow; join\n"
			     "quick{}: repeat 2; work 1ms; barrier b 3; end\n"
			     "slow: repeat 2; work 3ms; barrier b 3; end";

	ASSERT_INT(wall_us(script), 6000);
	assert_story(script,
		     "SELECT name, sleeping_ns / 1000 FROM thread_summary WHERE name != 'm' ORDER "
		     "BY name",
		     "quick0|4000 quick1|4000 slow|0");
}

/* The sender is done once the last item fits, which is when all but a queueful have been taken. */
static void a_full_queue_holds_the_sender_back(void)
{
	ASSERT_INT(wall_us("queue q 5\na: background b; repeat 8; send q; end\n"
			   "b: forever; sleep 1ms; receive q; end"),
		   3000);
}

static void a_timed_wait_is_taken_up_again(void)
{
	assert_story("a: timeout 10ms; thread b; join\nb: work 35ms",
		     "SELECT wake_source, count(*) FROM wait GROUP BY 1 ORDER BY 1",
		     "task|1 timer|3");
}

/* Three sleeps of 10 ms, with 10 us for the look after each. */
static void polling_sees_an_end_only_after_a_sleep(void)
{
	ASSERT_INT(wall_us("a: spawn b; poll 10ms\nb: work 21ms"), 30030);
}

static void exit_group_ends_the_other_threads_later(void)
{
	assert_story(
		"cpus 4\nm: background busy; background parked; work 5ms; exit_group\n"
		"busy: work 1s\nparked: receive never",
		"SELECT name, end_ts - 1005000000 BETWEEN 1 AND 1000000 FROM thread ORDER BY name",
		"busy|1 m|0 parked|1");
}

static void a_device_wakes_by_its_own_interrupt(void)
{
	assert_story("a: device nvidia 3ms; disk 2ms",
		     "SELECT wake_source, dur / 1000 FROM wait ORDER BY ts", "irq|3000 disk|2000");
}

static void affinity_holds_threads_to_its_cpus(void)
{
	const char *script = "cpus 8\nscheduler per-cpu\ntaskset 2-3\n"
			     "m: repeat 8; thread w; end; join\nw: work 12ms";

	ASSERT_INT(wall_us(script), 48000);
	assert_story(script, "SELECT DISTINCT cpu FROM sched ORDER BY 1", "2 3");
	assert_story(script, "SELECT usable_cpus FROM focus", "2");
}

/* A second of work at 100 ms in each period needs ten periods, of which the first may be short. */
static void a_quota_holds_the_scope_back_and_is_counted(void)
{
	const char *script = "cpus 4\nscheduler per-cpu\nquota 100ms 100ms\n"
			     "m: repeat 4; thread w; end; join\nw: work 249ms";
	int64_t us = wall_us(script);

	CU_ASSERT(us > 824000 && us <= 1024000);
	assert_story(script,
		     "SELECT sum(throttled_ns) = (SELECT sum(runnable_ns) FROM thread_summary) "
		     "FROM cgroup_throttle",
		     "1");
}

static void jitter_follows_the_seed_and_keeps_its_range(void)
{
	int64_t us = wall_us("seed 1\na: work 100ms~20%");

	CU_ASSERT(us >= 80000 && us <= 120000);
	ASSERT_INT(wall_us("seed 1\na: work 100ms~20%"), us);
	ASSERT_INT(wall_us("seed 1\na: sleep 0; work 100ms~20%"), us);
	CU_ASSERT(wall_us("seed 2\na: work 100ms~20%") != us);
}

/* 2,000 requests are expected, with a standard deviation of 45. */
static void a_service_is_recorded_in_mid_run(void)
{
	AUTO(array) simulated_list accounts = { 0 };
	AUTO(store)
	struct store *store =
		load("cpus 8\nscheduler per-cpu\nattach 2s\nqueue q 99\nrequests q 1ms\n"
		     "m: repeat 3; thread w; end; join\n"
		     "w: forever; receive q; work 2ms; end\noutside hog: work 1h",
		     &accounts);
	AUTO(buffer) struct buffer expected = { 0 };

	ARRAY_EACH(task, accounts)
		if (!task->is_outside)
			buffer_printf(&expected, "%s%lld|0", expected.size ? " " : "",
				      (long long)task->running_ns);
	ASSERT_ROWS(store,
		    "SELECT running_ns, unknown_ns FROM thread_summary JOIN thread USING (utid) "
		    "WHERE thread.in_scope ORDER BY thread.tid",
		    buffer_text(&expected));
	ASSERT_ROWS(store, "SELECT running_ns / 2e6 BETWEEN 1800 AND 2200 FROM scope_summary", "1");
	ASSERT_ROWS(store, "SELECT end_ts - start_ts, command, stop_reason FROM recording",
		    "2000000000|-|duration");
	ASSERT_ROWS(store, "SELECT * FROM gap", "");
}

SUITE("simulator", TEST(slots_limit_the_children_on_256_cpus), TEST(loops_nest_and_can_be_shared),
      TEST(each_lock_has_one_holder), TEST(the_last_at_a_barrier_wakes_the_rest),
      TEST(a_full_queue_holds_the_sender_back), TEST(a_timed_wait_is_taken_up_again),
      TEST(polling_sees_an_end_only_after_a_sleep), TEST(exit_group_ends_the_other_threads_later),
      TEST(a_device_wakes_by_its_own_interrupt), TEST(affinity_holds_threads_to_its_cpus),
      TEST(a_quota_holds_the_scope_back_and_is_counted),
      TEST(jitter_follows_the_seed_and_keeps_its_range), TEST(a_service_is_recorded_in_mid_run));
