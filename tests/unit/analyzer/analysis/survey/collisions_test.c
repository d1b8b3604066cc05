#include "tests/unit/analyzer/analysis/diagnosed.h"

#define TIMER_ON_PATH "SELECT total(dur) / 1e6 FROM path_summary WHERE state = 'timer'"

static void expect_gain(const struct diagnosed *run, enum kind kind, double gain_ms)
{
	ASSERT_INT(run->diagnosis.findings.count, 1);
	CU_ASSERT_DOUBLE_EQUAL((double)finding_of(run, kind)->cost_ns / NS_PER_MS, gain_ms,
			       gain_ms / 10);
}

/* Three seconds of work would take 750 ms on four CPUs, however seldom or long the lock is held. */
static void a_heartbeat_that_takes_a_lock_does_not_set_the_pace(void)
{
	static const char *const mains[] = { "work 9ms~30%; lock; work 1ms",
					     "work 9990us~30%; lock; work 10us" };
	static const char *const holds[] = { "500us", "2ms", "10ms" };

	for (size_t i = 0; i < LENGTH_OF(mains) * LENGTH_OF(holds); i++) {
		AUTO(mem)
		char *script = mem_printf(
			"cpus 4\nmain: background beat; repeat 300; %s; unlock; end; exit_group\n"
			"beat: forever; sleep 100ms; lock; work %s; unlock; end\n",
			mains[i % 2], holds[i / 2]);
		DIAGNOSE(run, script);

		CU_ASSERT(run.threads[1].collisions.count > 0);
		expect_gain(&run, KIND_SERIAL, 2250);
		ASSERT_ROWS(run.store, TIMER_ON_PATH, "0.0");
	}
}

/* The server works for 1 s in all. */
static void nor_does_one_in_a_server_that_the_job_waits_for(void)
{
	DIAGNOSE(run, "cpus 4\nclient: send ask; receive reply\n"
		      "outside backend: receive ask; repeat 200; work 5ms~30%; lock; unlock; end; "
		      "send reply\n"
		      "outside writer: forever; sleep 100ms; lock; work 8ms; unlock; end\n");

	ASSERT_ROWS(run.store, TIMER_ON_PATH, "0.0");
}

static void a_consumer_that_waits_before_the_timer_fires_depends_on_the_sleep(void)
{
	DIAGNOSE(run, "main: thread source; repeat 20; receive q; work 1ms; end; join\n"
		      "source: repeat 20; sleep 50ms; work 2ms; send q; end\n");

	ASSERT_INT(run.threads[1].collisions.count, 0);
	ASSERT_ROWS(run.store, TIMER_ON_PATH, "1000.0");
}

/* It comes after the timer has fired, but waits for 30 ms of each 90. */
static void so_does_one_that_waits_for_much_of_each_round(void)
{
	DIAGNOSE(run, "main: thread source; repeat 20; receive q; work 60ms; end; join\n"
		      "source: repeat 20; sleep 50ms; work 40ms; send q; end\n");

	ASSERT_INT(run.threads[1].collisions.count, 0);
	ASSERT_ROWS(run.store, TIMER_ON_PATH, "1000.0");
}

static void a_thread_whose_lock_a_heartbeat_waits_for_is_no_stage(void)
{
	DIAGNOSE(run, "cpus 4\nmain: background beat; repeat 300; lock; work 10ms~30%; unlock; "
		      "end; exit_group\n"
		      "beat: forever; sleep 100ms; work 200us; lock; unlock; end\n");

	expect_gain(&run, KIND_SERIAL, 2250);
}

SUITE("collisions", TEST(a_heartbeat_that_takes_a_lock_does_not_set_the_pace),
      TEST(nor_does_one_in_a_server_that_the_job_waits_for),
      TEST(a_consumer_that_waits_before_the_timer_fires_depends_on_the_sleep),
      TEST(so_does_one_that_waits_for_much_of_each_round),
      TEST(a_thread_whose_lock_a_heartbeat_waits_for_is_no_stage));
