#include "analyzer/live/counters.h"
#include "common/base/units.h"
#include "tests/unit/analyzer/live/play.h"

/* It runs for 1 ms, waits 3 ms behind another, and runs for 6 ms more. */
static void a_wait_counts_in_its_bucket_and_in_those_above(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(counters) struct counters counters = { 0 };
	AUTO(buffer) struct buffer out = { 0 };

	play(monitor, APP_STARTS
	     "{'ts':1001000,'type':'switch','prev_tid':10,'prev_state':'R','next_tid':20}\n"
	     "{'ts':4001000,'type':'switch','prev_tid':20,'prev_state':'S','next_tid':10}\n"
	     "{'ts':10001000,'type':'switch','prev_tid':10,'prev_state':'S','next_tid':0}\n");
	monitor_close_second(monitor, 10001000);
	counters_add_second(&counters, monitor, 10001000);
	counters_print(&out, &counters, monitor);
#define APP "{program=\"app\",cgroup=\"(unknown)\""
	ASSERT_CONTAINS(out.data, "percept_cpu_seconds_total" APP "} 0.007000000\n");
	ASSERT_CONTAINS(out.data, "percept_queued_seconds_total" APP "} 0.003000000\n");
	ASSERT_CONTAINS(out.data, "_bucket" APP ",le=\"0.002\"} 0\n");
	ASSERT_CONTAINS(out.data, "_bucket" APP ",le=\"0.005\"} 1\n");
	ASSERT_CONTAINS(out.data, "_bucket" APP ",le=\"+Inf\"} 1\n");
}

static void labels_are_bounded_and_nothing_is_lost(void)
{
	AUTO(series_set) struct series_set set = { 0 };
	AUTO(buffer) struct buffer out = { 0 };

	for (int i = 0; i < 1000; i++) {
		AUTO(mem) char *name = mem_printf("p%d", i);

		series_values(&set, name, "/", 0)[0]++;
	}
	series_add_counter(&out, &set, 0, "n_total", "N.");
	ASSERT_INT(set.all.count, 101);
	ASSERT_CONTAINS(out.data, "n_total{program=\"(other)\",cgroup=\"(other)\"} 900\n");

	series_values(&set, "p0", "/", 300 * NS_PER_S)[0]++;
	series_expire(&set, 601 * NS_PER_S);
	series_values(&set, "a\"\\\n", NULL, 601 * NS_PER_S)[0]++;
	buffer_truncate(&out, 0);
	series_add_counter(&out, &set, 0, "n_total", "N.");
	ASSERT_TEXT(out.data, "# HELP n_total N.\n# TYPE n_total counter\n"
			      "n_total{program=\"p0\",cgroup=\"/\"} 2\n"
			      "n_total{program=\"a\\\"\\\\\\\\n\"} 1\n");
}

SUITE("counters", TEST(a_wait_counts_in_its_bucket_and_in_those_above),
      TEST(labels_are_bounded_and_nothing_is_lost));
