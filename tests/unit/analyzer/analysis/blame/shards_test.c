#include "analyzer/analysis/blame/blame.h"
#include "common/base/workers.h"
#include "tests/unit/analyzer/stories.h"

static void find(struct blame *blame, const struct survey *survey, struct store *store,
		 unsigned threads)
{
	unsigned before = workers_count();
	struct error err;

	workers_set_count(threads);
	ASSERT_INT(blame_find(blame, survey, store, &err), 0);
	workers_set_count(before);
}

static int count_differences(const struct blame *whole, const struct blame *shared, size_t samples,
			     enum kind kind, int *of_kind)
{
	int differences = 0;

	for (size_t i = 0; i < samples; i++) {
		const struct sample_charge *a = &whole->sample_charges[i],
					   *b = &shared->sample_charges[i];

		*of_kind += a->weight && a->kind == kind;
		differences += a->weight != b->weight ||
			       (a->weight && (a->kind != b->kind || a->charge != b->charge ||
					      a->may_lack_lock != b->may_lack_lock));
	}
	return differences;
}

/* Some samples must be charged with that kind. */
static void expect_one_pass_s_charges(const char *script, enum kind kind)
{
	AUTO(mem) char *lines = simulated_story(script);
	AUTO(store) struct store *store = story_load(lines, NULL);
	AUTO(blame) struct blame whole = { 0 };
	AUTO(survey) struct survey survey = { 0 };
	struct error err;
	int of_kind = 0;

	ASSERT_INT(survey_run(&survey, store, focus_of(store), &err), 0);
	CU_ASSERT(survey.steps >= LONG_STEPS);
	/* A short job is blamed in one pass. */
	survey.steps = 0;
	ASSERT_INT(blame_find(&whole, &survey, store, &err), 0);
	survey.steps = LONG_STEPS;
	for (unsigned threads = 2; threads <= 4; threads++) {
		AUTO(blame) struct blame shared = { 0 };

		find(&shared, &survey, store, threads);
		ASSERT_INT(shared.charges.count, whole.charges.count);
		ASSERT_INT(count_differences(&whole, &shared, samples_count(survey.samples), kind,
					     &of_kind),
			   0);
	}
	CU_ASSERT(of_kind > 0);
}

static void a_lock_s_holders_and_waiters_are_charged_as_in_one_pass(void)
{
	expect_one_pass_s_charges("cpus 4\nmain: stack main; repeat 3; thread worker; end; join\n"
				  "worker: repeat 12000; stack run > parse; work 10us~50%; lock; "
				  "stack run > insert; work 60us~50%; unlock; end\n",
				  KIND_LOCK);
}

/* The times are round, so steps fall on the edges too. */
static void so_are_short_waits_that_borrow_a_sample_from_before_an_edge(void)
{
	expect_one_pass_s_charges(
		"main: stack main > copy; repeat 35000; work 10us; disk 90us; end\n", KIND_IO);
}

static void so_is_a_wait_that_spans_every_edge(void)
{
	expect_one_pass_s_charges("main: stack main > copy; repeat 35000; work 5us; disk 5us; end; "
				  "stack main > nap; sleep 3s; work 100ms\n",
				  KIND_SLEEP);
}

static void so_is_a_hold_that_is_confirmed_after_an_edge(void)
{
	expect_one_pass_s_charges(
		"cpus 4\nmain: stack main; repeat 35000; work 5us; disk 5us; end; repeat 3; "
		"thread worker; end; join\n"
		"worker: repeat 30; stack run > parse; work 1ms; lock; stack run > insert; "
		"work 70ms~20%; unlock; end\n",
		KIND_LOCK);
}

SUITE("shards", TEST(a_lock_s_holders_and_waiters_are_charged_as_in_one_pass),
      TEST(so_are_short_waits_that_borrow_a_sample_from_before_an_edge),
      TEST(so_is_a_wait_that_spans_every_edge), TEST(so_is_a_hold_that_is_confirmed_after_an_edge));
