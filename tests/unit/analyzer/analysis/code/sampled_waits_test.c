#include "common/base/units.h"
#include "tests/unit/analyzer/sampled.h"

#define WAITS                                                                                   \
	"SELECT function, sum(dur) / 1000, sum(waits) FROM stack_sample LEFT JOIN stack USING " \
	"(stack_id) WHERE state = 'blocked' AND utid = 1 GROUP BY 1"
#define SLEEPS(ts) SWITCH(ts, 0, "S", 0)
#define TIMER_WAKES(ts)                      \
	IN("hardirq", ts, "timer_enter", "") \
	IN("hardirq", ts, "waking", ",'target_tid':1") IN("hardirq", ts, "timer_exit", "")
#define TIMER_ENDS(ts) TIMER_WAKES(ts) SWITCH(ts, 0, "R", 1)
#define NETWORK_ENDS(ts)                                  \
	IN("softirq", ts, "softirq_enter", ",'vector':3") \
	IN("softirq", ts, "waking", ",'target_tid':1")    \
	IN("softirq", ts, "softirq_exit", ",'vector':3") SWITCH(ts, 0, "R", 1)

static void a_sample_may_come_before_in_or_just_after_its_wait(void)
{
	STORY(SWITCH(0, 0, "R", 1), BLOCKED_IN("998us", 1, "'before'", ""), SLEEPS("1ms"),
	      TIMER_ENDS("2ms"), SLEEPS("3ms"), BLOCKED_IN("4ms", 1, "'within'", ""),
	      TIMER_ENDS("5ms"), SLEEPS("6ms"), TIMER_WAKES("6001us"),
	      BLOCKED_IN("6002us", 1, "'after'", ""), SWITCH("6005us", 0, "R", 1), SLEEPS("6010us"),
	      NETWORK_ENDS("7010us"), END("8ms"));

	ASSERT_ROWS(store, WAITS, "-|1000|1 after|1|1 before|1000|1 within|2000|1");
}

static void a_wait_with_two_samples_counts_once_under_the_fuller(void)
{
	STORY(SWITCH(0, 0, "R", 1), BLOCKED_IN("1ms", 1, "'f','main'", ""), SLEEPS("1ms"),
	      BLOCKED_IN("15ms", 1, "'g'", ",'cut':true"), TIMER_ENDS("31ms"), END("32ms"));

	ASSERT_ROWS(store, WAITS, "f|30000|1");
}

static void a_wait_borrows_from_the_nearest_like_one_alone(void)
{
	STORY(SWITCH(0, 0, "R", 1), BLOCKED_IN("10ms", 1, "'early'", ""), SLEEPS("10ms"),
	      TIMER_ENDS("11ms"),
	      /* Alike, then far longer, then ended by something else. */
	      SLEEPS("20ms"), TIMER_ENDS("21500us"), SLEEPS("30ms"), TIMER_ENDS("38ms"),
	      SLEEPS("40ms"), NETWORK_ENDS("41ms"),
	      /* Nearer to the next sample. */
	      SLEEPS("80ms"), TIMER_ENDS("81ms"), BLOCKED_IN("90ms", 1, "'late'", ""),
	      SLEEPS("90ms"), TIMER_ENDS("91ms"),
	      /* Long after any. */
	      SLEEPS("60s"), TIMER_ENDS("60001ms"), END("61s"));

	ASSERT_ROWS(store, WAITS, "-|10000|3 early|2500|2 late|2000|2");
}

static void one_long_wait_among_many_short_ones_keeps_its_own_stack(void)
{
	SAMPLED(run, "app: repeat 2; repeat 5000; stack tick; work 5us; sleep 40us~50%; end; "
		     "stack rare; sleep 30ms; end\n");

	ASSERT_INT(sampled_ns(&run, "rare", "blocked_ns"), 60 * NS_PER_MS);
	ASSERT_INT(sampled_ns(&run, "tick", "blocked_ns"), sampled_truth(&run, "tick")->blocked_ns);
	ASSERT_ROWS(run.store, "SELECT sum(waits), count(*) < 400 FROM stack_sample", "10002|1");
}

/* Waits of one kind and length in two places can only be told apart by the samples' counts. */
static void like_waits_in_two_places_are_shared_by_their_samples(void)
{
	SAMPLED(run, "app: repeat 4000; repeat 3; stack often; net 200us~50%; end; stack seldom; "
		     "net 200us~50%; stack longer; net 900us~20%; end\n");

	ASSERT_SAMPLED(sampled_ns(&run, "often", "blocked_ns"),
		       sampled_truth(&run, "often")->blocked_ns);
	ASSERT_SAMPLED(sampled_ns(&run, "seldom", "blocked_ns"),
		       sampled_truth(&run, "seldom")->blocked_ns);
	ASSERT_INT(sampled_ns(&run, "longer", "blocked_ns"),
		   sampled_truth(&run, "longer")->blocked_ns);
}

static void a_window_inside_a_wait_has_its_stack(void)
{
	AUTO(sampled)
	struct sampled run =
		sampled_load("app: stack a; sleep 100ms; stack b; sleep 2s; stack c; sleep 1s\n",
			     BETWEEN("1s", "1010ms"));

	ASSERT_ROWS(run.store, WAITS, "b|10000|1");
}

static void a_thread_that_slept_before_the_start_has_its_stack(void)
{
	STORY(FACT("await_start", "1"), LINE("1ms", "task", ",'tid':1,'pid':1"),
	      BLOCKED_IN("2ms", 1, "'idle'", ""), LINE("9ms", "other", ",'tid':0"),
	      LINE("10ms", "start", ""), TIMER_ENDS("110ms"), END("111ms"));

	ASSERT_ROWS(store, WAITS, "idle|100000|1");
}

static void like_waits_are_told_apart_by_their_lengths(void)
{
	SAMPLED(run, "app: repeat 3000; stack a; net 300us~5%; stack b; net 450us~5%; end\n");

	CU_ASSERT(llabs(sampled_ns(&run, "a", "blocked_ns") - 900 * NS_PER_MS) < 30 * NS_PER_MS);
	CU_ASSERT(llabs(sampled_ns(&run, "b", "blocked_ns") - 1350 * NS_PER_MS) < 30 * NS_PER_MS);
}

/* A process is born at `ms`, waits for half a millisecond, and ends. */
#define LIFE(ms, tid, name, sample)                                            \
	LINE(ms##000000, "fork", ",'child_tid':" #tid ",'name':'" name "'")    \
	SWITCH(ms##100000, 0, "R", tid)                                        \
	sample SLEEPS(ms##200000) IN("hardirq", ms##700000, "timer_enter", "") \
		IN("hardirq", ms##700000, "waking", ",'target_tid':" #tid)     \
			IN("hardirq", ms##700000, "timer_exit", "")            \
				SWITCH(ms##700000, 0, "R", tid) SWITCH(ms##800000, 0, "X", 1)

static void short_lived_threads_borrow_from_their_kin_but_no_object_of_their_own(void)
{
	STORY(SWITCH(0, 0, "R", 1),
	      LIFE(1, 2, "job1",
		   BLOCKED_IN("1200us", 2, "'save'", ",'object_kind':'file','object':'/a'")),
	      LIFE(2, 3, "job2", ""), LIFE(3, 4, "other", ""), END("5ms"));

	ASSERT_ROWS(store,
		    "SELECT tid, function, object, dur / 1000 FROM stack_sample JOIN thread USING "
		    "(utid) "
		    "LEFT JOIN stack USING (stack_id) WHERE state = 'blocked' ORDER BY 1",
		    "2|save|/a|500 3|save|-|500 4|-|-|500");
	ASSERT_ROWS(store, "SELECT blocked_ns, blocked_samples FROM function_summary", "1000000|1");
}

/* Thread 1 waits from `ms` for half a millisecond, until its process's thread `tid` wakes it. */
#define WAIT_FOR(ms, tid)               \
	SWITCH(ms##000000, 0, "S", tid) \
	LINE(ms##500000, "waking", ",'tid':" #tid ",'target_tid':1") SWITCH(ms##500000, 0, "S", 1)

static void a_pipe_between_two_threads_speaks_for_no_wait_that_a_third_has_ended(void)
{
	STORY(LINE(0, "task", ",'tid':1,'pid':1"), LINE(0, "task", ",'tid':2,'pid':1"),
	      LINE(0, "task", ",'tid':3,'pid':1"), SWITCH(0, 0, "R", 1),
	      BLOCKED_IN("1ms", 1, "'ping'", ",'object_kind':'pipe','object':'pipe:[7]'"),
	      WAIT_FOR(1, 2), WAIT_FOR(2, 2), WAIT_FOR(3, 3), END("4ms"));

	ASSERT_ROWS(store, WAITS, "-|500|1 ping|1000|2");
}

SUITE("sampled_waits", TEST(a_pipe_between_two_threads_speaks_for_no_wait_that_a_third_has_ended),
      TEST(like_waits_are_told_apart_by_their_lengths),
      TEST(short_lived_threads_borrow_from_their_kin_but_no_object_of_their_own),
      TEST(a_sample_may_come_before_in_or_just_after_its_wait),
      TEST(a_wait_with_two_samples_counts_once_under_the_fuller),
      TEST(a_wait_borrows_from_the_nearest_like_one_alone),
      TEST(one_long_wait_among_many_short_ones_keeps_its_own_stack),
      TEST(like_waits_in_two_places_are_shared_by_their_samples),
      TEST(a_window_inside_a_wait_has_its_stack),
      TEST(a_thread_that_slept_before_the_start_has_its_stack));
