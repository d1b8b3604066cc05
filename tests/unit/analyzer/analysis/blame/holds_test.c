#include "analyzer/analysis/blame/holds.h"

#include "common/base/buffer.h"
#include "tests/unit/suite.h"

#define PERIOD_NS 1000
#define BUSIEST 7

/* A pool of four threads, on a machine with CPUs to spare. */
static struct hold judge(struct period period, bool serves)
{
	return holds_judge(
		&period,
		&(struct pool){ BUSIEST, .threads = 4, .duty = serves ? DUTY_SERVES : DUTY_NONE },
		&(struct period_frame){ .length_ns = PERIOD_NS, .used_share = 0.5 });
}

static void a_pool_is_full_when_it_is_idle_for_under_a_twentieth(void)
{
	struct period full = { .time = { [KIND_SATURATED] = 3801, [KIND_IDLE] = 199 } };
	struct period nearly = { .time = { [KIND_SATURATED] = 3800, [KIND_IDLE] = 200 } };

	ASSERT_INT(judge(full, true).cause.kind, KIND_SATURATED);
	ASSERT_INT(judge(full, true).cause.utid, BUSIEST);
	ASSERT_INT(judge(full, true).held_ns, PERIOD_NS);
	ASSERT_INT(judge(nearly, true).held_ns, 0);
	/* One that only computes holds no request back. */
	ASSERT_INT(judge(full, false).held_ns, 0);
}

static void the_largest_obstruction_counts_once_it_takes_as_long_as_the_work(void)
{
	struct period period = {
		.time = { [KIND_SATURATED] = 300,
			  [KIND_LOCK] = 200,
			  [KIND_IO] = 299,
			  [KIND_IDLE] = 3201 },
	};

	ASSERT_INT(judge(period, true).held_ns, 0);
	period.time[KIND_IO] = 300;
	ASSERT_INT(judge(period, true).cause.kind, KIND_IO);
	ASSERT_INT(judge(period, true).held_ns, 300);
	/* Threads wait side by side, but a pool is held back for at most the period. */
	period.time[KIND_LOCK] = 2500;
	ASSERT_INT(judge(period, true).cause.kind, KIND_LOCK);
	ASSERT_INT(judge(period, true).held_ns, PERIOD_NS);
}

static void a_starved_pool_names_the_thread_that_took_most_of_its_time(void)
{
	struct period period = {
		.time = { [KIND_SATURATED] = 100, [KIND_STARVED] = 700, [KIND_IDLE] = 3200 },
	};

	vote_for(&period.starver, 21, 200);
	vote_for(&period.starver, 22, 400);
	vote_for(&period.starver, 23, 100);
	ASSERT_INT(judge(period, false).cause.kind, KIND_STARVED);
	ASSERT_INT(judge(period, false).cause.other, 22);
	ASSERT_INT(judge(period, false).held_ns, 700);
}

static void a_thread_with_no_idle_time_straggles_if_each_other_is_mostly_idle(void)
{
	struct period period = { .time = { [KIND_SATURATED] = 1099, [KIND_IDLE] = 2901 },
				 .hottest = 9,
				 .hottest_ns = PERIOD_NS,
				 .runner_up_ns = PERIOD_NS / 4 - 1 };

	ASSERT_INT(judge(period, true).cause.kind, KIND_STRAGGLER);
	ASSERT_INT(judge(period, true).cause.utid, 9);
	ASSERT_INT(judge(period, true).held_ns, PERIOD_NS);
	period.runner_up_ns++;
	ASSERT_INT(judge(period, true).held_ns, 0);
}

/*
 * The first `count` of three processes are starved in one period of a full machine, for 500, 800
 * and 600 ns. Each charged thread is "KIND UTID TIME".
 */
static void expect_charges(enum subject subject, uint32_t count, const char *expected)
{
	static const int64_t held_ns[] = { 0, 500, 800, 600 };
	struct focus_thread threads[] = { { 0 }, { .upid = 1 }, { .upid = 2 }, { .upid = 3 } };
	struct focus focus = { .utid_limit = 4, .upid_limit = 4, .threads = threads };
	AUTO(blame) struct blame blame = { .buckets = buckets_even(0, PERIOD_NS, PERIOD_BUCKETS) };
	AUTO(array) hold_list holds = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	for (uint32_t utid = 1; utid <= count; utid++)
		*ARRAY_PUSH(holds) = (struct hold){ { KIND_STARVED, utid, 0 },
						    .held_ns = held_ns[utid],
						    .is_repeated = true,
						    .is_machine_full = true };
	holds_charge(&holds, &(struct survey){ &focus, .subject = subject }, &blame);
	for (uint32_t utid = 1; utid <= count; utid++) {
		enum kind kind = KIND_UNKNOWN;
		double own_ns = 0;

		ARRAY_EACH(charge, blame.charges) {
			kind = charge->cause.utid == utid ? charge->cause.kind : kind;
			own_ns += charge->cause.utid == utid ? (double)charge->own_ns : 0;
		}
		if (own_ns > 0)
			buffer_printf(&text, "%s%s %u %.0f", text.size ? ", " : "", kind_name(kind),
				      utid, own_ns);
	}
	ASSERT_TEXT(buffer_text(&text), expected);
}

static void a_period_goes_to_the_longest_hold_of_each_service_or_of_a_crowd(void)
{
	expect_charges(SUBJECT_SERVICE, 2, "starved 2 800");
	expect_charges(SUBJECT_MACHINE, 2, "starved 1 500, starved 2 800");
	expect_charges(SUBJECT_MACHINE, 3, "oversubscribed 2 800");
}

static void a_quota_is_charged_beside_a_longer_hold(void)
{
	struct focus_thread threads[] = { { 0 }, { .upid = 1 }, { .upid = 2 } };
	struct focus focus = { .utid_limit = 3, .upid_limit = 3, .threads = threads };
	AUTO(blame) struct blame blame = { .buckets = buckets_even(0, PERIOD_NS, PERIOD_BUCKETS) };
	AUTO(array) hold_list holds = { 0 };
	int64_t own_ns[KIND_COUNT] = { 0 };

	*ARRAY_PUSH(holds) =
		(struct hold){ { KIND_SATURATED, 1, 0 }, .held_ns = 1000, .is_repeated = true };
	*ARRAY_PUSH(holds) =
		(struct hold){ { KIND_THROTTLED, 2, 0 }, .held_ns = 400, .is_repeated = true };
	holds_charge(&holds, &(struct survey){ &focus, .subject = SUBJECT_SERVICE }, &blame);
	ARRAY_EACH(charge, blame.charges)
		own_ns[charge->cause.kind] += charge->own_ns;
	ASSERT_INT(own_ns[KIND_SATURATED], 1000);
	ASSERT_INT(own_ns[KIND_THROTTLED], 400);
}

SUITE("holds", TEST(a_quota_is_charged_beside_a_longer_hold),
      TEST(a_pool_is_full_when_it_is_idle_for_under_a_twentieth),
      TEST(the_largest_obstruction_counts_once_it_takes_as_long_as_the_work),
      TEST(a_starved_pool_names_the_thread_that_took_most_of_its_time),
      TEST(a_thread_with_no_idle_time_straggles_if_each_other_is_mostly_idle),
      TEST(a_period_goes_to_the_longest_hold_of_each_service_or_of_a_crowd));
