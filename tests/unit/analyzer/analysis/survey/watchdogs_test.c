#include "analyzer/analysis/replay/predict.h"
#include "tests/unit/analyzer/analysis/diagnosed.h"

/* On two CPUs, with all but the first task ten times as fast. */
static struct prediction with_faster_children(const char *script)
{
	DIAGNOSE(run, script);
	AUTO(graph) struct graph graph = { 0 };
	struct scenario scenario = { 2, .speedups = (double[]){ 1, 1, 10, 10, 10 } };
	struct curve curve = { 0 };
	struct error err;

	ASSERT_INT(graph_build(&graph, &run.diagnosis.survey, run.store, &err), 0);
	ASSERT_INT(predict_curve(&graph, &scenario, 0, &curve, &err), 0);
	return curve.points[1];
}

/* The child takes 40 ms, and the parent's message 3. The sleep may also have been a real one. */
static void a_timer_that_fires_while_a_child_works_holds_nothing_up(void)
{
	struct prediction faster = with_faster_children(
		"cpus 2\nrunner: spawn job; sleep 150ms; work 3ms; join\njob: work 400ms\n");

	ASSERT_INT(faster.baseline_ns / NS_PER_MS, 400);
	ASSERT_INT(faster.estimate_ns / NS_PER_MS, 40);
	CU_ASSERT(faster.upper_ns >= 153 * NS_PER_MS);
}

static void so_it_is_for_each_of_several_shorter_children(void)
{
	struct prediction faster =
		with_faster_children("cpus 2\nrunner: repeat 3; spawn job; sleep 150ms; work 3ms; "
				     "join; end\njob: work 200ms\n");

	ASSERT_INT(faster.estimate_ns / NS_PER_MS, 3 * 20);
}

static void a_sleep_counts_if_the_parent_then_sets_the_child_to_work(void)
{
	struct prediction faster =
		with_faster_children("cpus 2\nrunner: spawn job; sleep 150ms; send go; join\n"
				     "job: receive go; work 400ms\n");

	ASSERT_INT(faster.estimate_ns / NS_PER_MS, 150 + 40);
}

static void a_sleep_counts_if_the_child_starts_after_it(void)
{
	struct prediction faster = with_faster_children(
		"cpus 2\nrunner: sleep 150ms; spawn job; join\njob: work 400ms\n");

	ASSERT_INT(faster.estimate_ns / NS_PER_MS, 150 + 40);
}

/* Items come at 40, 80 and 120 ms, and each takes its consumer 150. */
static void a_sleep_counts_if_it_is_a_consumer_s_share_of_an_item(void)
{
	struct prediction faster = with_faster_children(
		"cpus 2\napp: thread maker; repeat 3; receive q; sleep 150ms; end\n"
		"maker: repeat 3; work 400ms; send q; end; work 400ms\n");

	CU_ASSERT(faster.estimate_ns >= (40 + 3 * 150) * NS_PER_MS);
}

SUITE("watchdogs", TEST(a_timer_that_fires_while_a_child_works_holds_nothing_up),
      TEST(so_it_is_for_each_of_several_shorter_children),
      TEST(a_sleep_counts_if_the_parent_then_sets_the_child_to_work),
      TEST(a_sleep_counts_if_the_child_starts_after_it),
      TEST(a_sleep_counts_if_it_is_a_consumer_s_share_of_an_item));
