#include "tests/unit/analyzer/live/play.h"

static void the_scopes_threads_are_listed_by_their_time_in_the_queue(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(frame) struct frame frame = play_build(monitor);

	ASSERT_TABLE(frame.threads, "tid thread state running_ns runnable_ns max_delay_ns switches",
		     "11|cc a.c|-|46|19|10|3 10|make all|Running|17|3|3|1");
	ASSERT_INT(frame.time_ns, 100);
	ASSERT_INT(frame.dur, 100);
	CU_ASSERT_DOUBLE_EQUAL(frame.running, 0.63, 1e-12);
	CU_ASSERT_DOUBLE_EQUAL(frame.runnable, 0.22, 1e-12);
}

static void a_cpus_load_includes_outside_work(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(frame) struct frame frame = play_build(monitor);

	ASSERT_TABLE(frame.cpus, "cpu busy", "0|0.57 1|0.16");
}

static void the_load_of_a_cpu_that_loses_its_events_is_unknown(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();

	play(monitor, APP_STARTS "{'ts':1050,'cpu':1,'type':'lost'}\n{'ts':1100,'type':'other'}\n");
	monitor_close_second(monitor, 1100);

	AUTO(frame) struct frame frame = frame_of(monitor, 1100);

	ASSERT_TABLE(frame.cpus, "cpu busy", "0|1.0 1|-");
}

static void functions_are_counted_for_each_second_alone(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(frame) struct frame first = play_build(monitor);
	AUTO(frame) struct frame second = play_next(monitor, 1100, NULL, 1200);

	ASSERT_TABLE(first.functions, "function count total_ns max_ns",
		     "load|1|35|35 compile|1|73|73");
	ASSERT_TABLE(second.functions, "function count total_ns max_ns",
		     "load|0|0|- compile|0|0|-");
}

static void execs_exits_and_slow_calls_are_described(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();

	monitor->slower_than_ns = 50;
	monitor->slow_limit = 1;

	AUTO(frame) struct frame frame = play_build(monitor);

	ASSERT_TABLE(frame.lifecycle, "time_ns event pid exit_code dur what",
		     "11|exec|11|-|-|cc 90|exit|11|1|85|cc a.c: exit 1 after 85ns");
	ASSERT_TABLE(frame.slow_calls, "what",
		     "compile(7) = -1 after 73ns (running 39ns, queued 14ns, blocked 20ns)");
}

static void a_sleeper_is_left_out_but_a_thread_stuck_in_d_is_not(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();

	play(monitor, APP_STARTS "{'ts':1010,'type':'switch','prev_state':'D','next_tid':20}\n"
				 "{'ts':1020,'type':'switch','prev_state':'S','next_tid':0}\n");
	monitor_close_second(monitor, 1100);

	AUTO(frame) struct frame frame = play_next(monitor, 1100, NULL, 1200);

	ASSERT_TABLE(frame.threads, "tid state running_ns", "10|D|0");
}

SUITE("frame", TEST(the_scopes_threads_are_listed_by_their_time_in_the_queue),
      TEST(a_cpus_load_includes_outside_work),
      TEST(the_load_of_a_cpu_that_loses_its_events_is_unknown),
      TEST(functions_are_counted_for_each_second_alone),
      TEST(execs_exits_and_slow_calls_are_described),
      TEST(a_sleeper_is_left_out_but_a_thread_stuck_in_d_is_not));
