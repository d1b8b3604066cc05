/* A wrong answer must lose the figure that it is wrong in, and only that. */
#include "tests/score/judge.h"

#include "tests/unit/suite.h"

/* The figures that an answer misses, for a run of 1,000 ns with a link and a wait for a GPU. */
static void assert_missed(int64_t device_gain_ns, struct finding *items, size_t count,
			  const char *expected)
{
	static const char *const names[FIGURE_COUNT] = { "top ",   "healthy ", "cost ",
							 "order ", "sum ",     "only " };
	struct simulated_task tasks[] = { { .tid = 1, .label = "r1" },
					  { .tid = 2, .label = "r2" } };
	struct trial trial = {
		.wall_ns = 1000,
		.accounts = { tasks, 2, 2 },
		.causes = { { "serial", ROLE(1), NULL, true, 400 },
			    { "device_wait", ROLE(2), "gpu", true, device_gain_ns } },
		.cause_count = device_gain_ns ? 2 : 0,
	};
	struct tally tally = judge(&trial, &(finding_list){ items, count, count });
	AUTO(buffer) struct buffer missed = { 0 };

	for (int figure = 0; figure < FIGURE_COUNT; figure++)
		if (tally.right[figure] < tally.total[figure])
			buffer_add_text(&missed, names[figure]);
	ASSERT_TEXT(buffer_text(&missed), expected);
}

#define ASSERT_MISSED(device_gain_ns, expected, ...)                     \
	assert_missed(device_gain_ns, (struct finding[]){ __VA_ARGS__ }, \
		      LENGTH_OF(((struct finding[]){ __VA_ARGS__ })), expected)

static void a_cost_may_be_15_percent_off(void)
{
	ASSERT_MISSED(200, "", { "serial", 460, 1, "" }, { "device_wait", 170, 2, "the gpu" });
	ASSERT_MISSED(200, "cost ", { "serial", 461, 1, "" }, { "device_wait", 200, 2, "gpu" });
	ASSERT_MISSED(200, "cost sum ", { "serial", 801, 1, "" }, { "device_wait", 200, 2, "gpu" });
}

static void kind_culprit_and_interrupt_must_all_be_right(void)
{
	const char *all = "top cost order only ";

	ASSERT_MISSED(200, all, { "straggler", 400, 1, "" }, { "device_wait", 200, 2, "gpu" });
	ASSERT_MISSED(200, all, { "serial", 400, 2, "" }, { "device_wait", 200, 2, "gpu" });
	ASSERT_MISSED(200, all, { "serial", 400, 0, "" }, { "device_wait", 200, 2, "gpu" });
	ASSERT_MISSED(200, "cost order only ", { "serial", 400, 1, "" },
		      { "device_wait", 200, 2, "" });
}

static void only_close_gains_may_come_in_either_order(void)
{
	ASSERT_MISSED(350, "", { "device_wait", 380, 2, "gpu" }, { "serial", 370, 1, "" });
	ASSERT_MISSED(330, "top order ", { "device_wait", 370, 2, "gpu" },
		      { "serial", 360, 1, "" });
	ASSERT_MISSED(200, "cost order ", { "serial", 400, 1, "" });
}

static void a_healthy_case_has_no_finding(void)
{
	assert_missed(0, NULL, 0, "");
	ASSERT_MISSED(0, "healthy ", { "serial", 1, 1, "" });
}

SUITE("judge", TEST(a_cost_may_be_15_percent_off),
      TEST(kind_culprit_and_interrupt_must_all_be_right),
      TEST(only_close_gains_may_come_in_either_order), TEST(a_healthy_case_has_no_finding));
