#include <math.h>

#include "analyzer/analysis/gate.h"
#include "tests/unit/analyzer/analysis/runs.h"
#include "tests/unit/analyzer/capture.h"

static struct gate parse(const char *text)
{
	struct gate gate;
	struct error err;

	ASSERT_INT(gate_parse(text, &gate, &err), 0);
	return gate;
}

/* Takes the lists. */
static enum verdict judge(const char *text, run_list old, run_list new)
{
	const struct gate gate = parse(text);
	enum verdict verdict = gate_judge(&gate, &old, &new).verdict;

	free(old.items);
	free(new.items);
	return verdict;
}

static void a_sign_or_a_percentage_makes_it_about_the_change(void)
{
	struct gate gate = parse(" p99 >= 5 ms");

	CU_ASSERT(gate.metric == METRIC_DELAY_P99 && gate.is_above && gate.includes_limit);
	CU_ASSERT(!gate.is_change && gate.limit == 5e6);
	gate = parse("cpu<-2s");
	CU_ASSERT(gate.metric == METRIC_CPU && !gate.is_above && !gate.includes_limit);
	CU_ASSERT(gate.is_change && !gate.is_percent && gate.limit == -2e9);
	gate = parse("wall>10%");
	CU_ASSERT(gate.is_change && gate.is_percent && gate.limit == 10);
}

static void a_malformed_gate_is_a_misuse(void)
{
	static const char *const bad[] = { "",		 "wall",	 "wall>",     ">1",
					   "speed>1",	 "wall>fast",	 "wall>%",    "failed>1s",
					   "failed>nan", "failed>1e999", "failed>--1" };

	for (size_t i = 0; i < LENGTH_OF(bad); i++) {
		struct error err = { 0 };
		struct gate gate;

		ASSERT_TEXT(gate_parse(bad[i], &gate, &err) == -EINVAL && err.misuse ? bad[i]
										     : "accepted",
			    bad[i]);
	}
}

static void the_limit_itself_fails_only_with_an_equals_sign(void)
{
	ASSERT_INT(judge("processes>3", (run_list){ 0 }, RUNS(3)), VERDICT_PASSED);
	ASSERT_INT(judge("processes>=3", (run_list){ 0 }, RUNS(3)), VERDICT_FAILED);
	ASSERT_INT(judge("processes<3", (run_list){ 0 }, RUNS(1, 4)), VERDICT_FAILED);
}

/* The change is 10, give or take 4.5: from 55% to 145% of the old mean. */
static void a_limit_within_the_noise_is_inconclusive(void)
{
	ASSERT_INT(judge("wall>+50%", RUNS(8, 10, 12), RUNS(18, 20, 22)), VERDICT_FAILED);
	ASSERT_INT(judge("wall>+60%", RUNS(8, 10, 12), RUNS(18, 20, 22)), VERDICT_INCONCLUSIVE);
	ASSERT_INT(judge("wall>+140%", RUNS(8, 10, 12), RUNS(18, 20, 22)), VERDICT_INCONCLUSIVE);
	ASSERT_INT(judge("wall>+150%", RUNS(8, 10, 12), RUNS(18, 20, 22)), VERDICT_PASSED);
}

static run_list incomplete(run_list runs)
{
	runs.items[0].is_incomplete = true;
	return runs;
}

static void a_missing_figure_or_a_damaged_run_on_either_side_is_inconclusive(void)
{
	ASSERT_INT(judge("p99>1ms", (run_list){ 0 }, RUNS(NAN)), VERDICT_INCONCLUSIVE);
	ASSERT_INT(judge("wall>1s", (run_list){ 0 }, incomplete(RUNS(5))), VERDICT_INCONCLUSIVE);
	ASSERT_INT(judge("wall>+1s", incomplete(RUNS(5)), RUNS(5)), VERDICT_INCONCLUSIVE);
	ASSERT_INT(judge("wall>1s", incomplete(RUNS(5)), RUNS(5)), VERDICT_PASSED);
}

static void a_failure_that_was_seen_is_certain_but_its_absence_is_not(void)
{
	run_list unknown = RUNS(0);

	unknown.items[0].unknown_exits = 1;
	ASSERT_INT(judge("failed>0", (run_list){ 0 }, unknown), VERDICT_INCONCLUSIVE);
	ASSERT_INT(judge("failed>0", (run_list){ 0 }, incomplete(RUNS(1))), VERDICT_FAILED);
}

static void no_change_from_zero_is_no_percent(void)
{
	ASSERT_INT(judge("failed>+10%", RUNS(0), RUNS(0)), VERDICT_PASSED);
	ASSERT_INT(judge("failed>+10%", RUNS(0), RUNS(1)), VERDICT_FAILED);
}

SUITE("gate", TEST(a_sign_or_a_percentage_makes_it_about_the_change),
      TEST(a_malformed_gate_is_a_misuse), TEST(the_limit_itself_fails_only_with_an_equals_sign),
      TEST(a_limit_within_the_noise_is_inconclusive),
      TEST(a_missing_figure_or_a_damaged_run_on_either_side_is_inconclusive),
      TEST(a_failure_that_was_seen_is_certain_but_its_absence_is_not),
      TEST(no_change_from_zero_is_no_percent));
