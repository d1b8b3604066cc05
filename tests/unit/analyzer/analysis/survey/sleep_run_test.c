#include "analyzer/analysis/survey/sleep_run.h"

#include "tests/unit/analyzer/analysis/diagnosed.h"

#define OTHER_UTID 2

static struct step sleep_of(int64_t dur, enum wake_source source)
{
	return (struct step){ { 0, 1, source == WAKE_TASK ? OTHER_UTID : 0, .state = STATE_SLEEPING,
				.source = source },
			      { dur, 1, .state = STATE_RUNNABLE } };
}

static struct sleep_run run_of(unsigned pieces, int64_t dur)
{
	struct step piece = sleep_of(dur, WAKE_TIMER);
	struct sleep_run run = { 0 };

	while (pieces--)
		sleep_run_add_piece(&run, &piece, 0);
	return run;
}

static void a_retry_takes_a_tenth_of_the_sleep_but_from_50_us_to_1_ms(void)
{
	static const struct {
		int64_t sleep_us, most_work_us;
	} cases[] = { { 100, 50 }, { 3000, 300 }, { 500000, 1000 } };

	for (size_t i = 0; i < LENGTH_OF(cases); i++) {
		struct sleep_run run = run_of(1, cases[i].sleep_us * NS_PER_US);

		CU_ASSERT(sleep_run_is_retry(&run, cases[i].most_work_us * NS_PER_US));
		CU_ASSERT(!sleep_run_is_retry(&run, cases[i].most_work_us * NS_PER_US + 1));
	}
}

static bool ends_with(unsigned timeouts, int64_t dur, enum wake_source source)
{
	struct sleep_run run = run_of(timeouts, 1000);
	struct step last = sleep_of(dur, source);

	return sleep_run_ends_with(&run, &last, &(struct errand){ 0 }, 0);
}

static void the_last_piece_is_ended_by_something_else_and_within_the_timeout(void)
{
	CU_ASSERT(ends_with(1, 1100, WAKE_TASK));
	CU_ASSERT(!ends_with(1, 1101, WAKE_TASK));
	CU_ASSERT(!ends_with(2, 500, WAKE_TIMER));
	/* One sleep before a wait for the network is no sign of a timeout. */
	CU_ASSERT(!ends_with(1, 500, WAKE_NETWORK));
	CU_ASSERT(ends_with(2, 500, WAKE_NETWORK));
}

/* The turns that a run leaves, with so many sleeps up to a child's end and so many after it. */
static size_t count_turns(unsigned before, unsigned after)
{
	struct thread_facts threads[3] = { 0 };
	struct survey survey = { .threads = threads };
	struct sleep_run run = run_of(before, 1000);
	struct step piece = sleep_of(1000, WAKE_TIMER);

	sleep_run_offer_release(&run, OTHER_UTID, 700, 0);
	while (after--)
		sleep_run_add_piece(&run, &piece, 0);
	sleep_run_end(&run, &survey, 1);
	ASSERT_INT(threads[1].long_waits.count, survey.turns.count);
	free(threads[1].long_waits.items);
	free(survey.turns.items);
	return survey.turns.count;
}

static void a_poll_has_two_sleeps_and_none_after_what_it_polled_for(void)
{
	ASSERT_INT(count_turns(2, 0), 1);
	ASSERT_INT(count_turns(1, 0), 0);
	ASSERT_INT(count_turns(2, 1), 0);
}

static void a_thread_that_ends_as_a_sleep_is_cut_short_was_stopped(void)
{
	/* Three ticks of 30 ms and 2 ms of work end at 96 ms, and the fourth is cut short. */
	DIAGNOSE(run, "app: thread ticker; work 110ms; send stop; join\n"
		      "ticker: repeat 3; sleep 30ms; work 2ms; end; receive stop\n");

	ASSERT_INT(run.threads[2].stopped_ts, NS_PER_S + 110 * NS_PER_MS);
}

static void a_thread_that_works_on_after_its_wake_up_was_no_ticker(void)
{
	DIAGNOSE(run, "app: thread worker; work 110ms; send go; join\n"
		      "worker: repeat 3; sleep 30ms; work 2ms; end; receive go; work 20ms\n");

	ASSERT_INT(run.threads[2].stopped_ts, 0);
	ASSERT_INT(run.threads[2].long_waits.count, 0);
}

/* As under Python's lock: the worker sleeps for 20 ms, and then waits for 100 us. */
static void a_brief_wait_after_one_sleep_is_no_retry_of_it(void)
{
	DIAGNOSE(run, "app: thread worker; work 20100us; send go; join\nworker: sleep 20ms; "
		      "receive go; work 20ms\n");

	ASSERT_INT(run.threads[2].long_waits.count, 0);
}

/* As curl does, whose timer for another address runs out while it waits for the reply. */
static void sleeps_between_a_call_and_its_reply_are_a_part_of_the_wait(void)
{
	static const char script[] = "curl: work 10ms; %s; receive reply; work 10ms\n"
				     "outside server: receive ask; sleep 450ms; send reply\n";
	AUTO(mem) char *asks_first = mem_printf(script, "send ask; sleep 200ms; work 20us");
	AUTO(mem) char *sleeps_first = mem_printf(script, "sleep 200ms; work 20us; send ask");
	AUTO(store) struct store *waiting = simulated_load(asks_first);
	AUTO(store) struct store *sleeping = simulated_load(sleeps_first);

	ASSERT_ROWS(waiting, "SELECT kind, (cost_ns + 500000) / 1000000 FROM finding ORDER BY rank",
		    "external_wait|450");
	ASSERT_ROWS(waiting, "SELECT text GLOB '* waits of *' FROM finding", "0");
	ASSERT_ROWS(sleeping,
		    "SELECT kind, (cost_ns + 500000) / 1000000 FROM finding ORDER BY rank",
		    "external_wait|450 sleep_polling|200");
}

/* The JVM waits for a monitor for 1, 8 and 64 ms. */
static void the_last_piece_of_a_back_off_may_be_the_longest(void)
{
	static const char script[] =
		"main: thread x; thread y; join\n"
		"[x] w-1: sleep 1ms; work 5us; sleep %s; work 5us; receive q; work 9ms\n"
		"[y] %s: work 36ms; send q\n";
	AUTO(mem) char *backs_off = mem_printf(script, "8ms", "w-2");
	AUTO(mem) char *steady = mem_printf(script, "1ms", "w-2");
	AUTO(mem) char *unlike = mem_printf(script, "8ms", "other");
	DIAGNOSE(lock, backs_off);
	DIAGNOSE(naps, steady);
	DIAGNOSE(stage, unlike);

	ASSERT_INT(lock.threads[2].long_waits.count, 1);
	ASSERT_INT(naps.threads[2].long_waits.count, 0);
	ASSERT_INT(stage.threads[2].long_waits.count, 0);
}

/* Two threads swap Python's lock. Then y tries twice in vain, and its third timer comes late. */
static void a_late_timer_does_not_end_the_tries_for_a_lock(void)
{
	DIAGNOSE(run,
		 "main: thread x; thread y; join\n"
		 "[x] w-1: repeat 10; work 5100us; send y; sleep 5ms; work 5us; receive x; end; "
		 "work 31200us\n"
		 "[y] w-2: repeat 10; sleep 5ms; work 5us; receive y; work 5100us; send x; end; "
		 "repeat 2; sleep 5ms; work 5us; end; sleep 21ms; work 30ms\n");

	ASSERT_INT(run.threads[3].long_waits.count, 11);
	ASSERT_INT(run.threads[3].long_waits.items[10].pieces, 3);
	ASSERT_INT(run.threads[3].long_waits.items[10].other, 2);
}

/* The child takes 1,700 ms, and its parent redraws a bar each 500 ms. */
static void a_slow_tick_does_not_end_a_wait_with_long_timeouts(void)
{
	static const char *const ticks[] = {
		"2ms; sleep 500ms; work 60us; sleep 500ms; work 60us",
		"60us; sleep 500ms; work 2ms; sleep 500ms; work 60us",
		"60us; sleep 500ms; work 60us; sleep 500ms; work 2ms"
	};

	for (size_t i = 0; i < LENGTH_OF(ticks); i++) {
		AUTO(mem)
		char *script = mem_printf(
			"cpus 2\ncargo: spawn cc; sleep 500ms; work %s; join\ncc: work 1700ms\n",
			ticks[i]);
		DIAGNOSE(run, script);

		ASSERT_INT(finding_of(&run, KIND_SERIAL)->cost_ns / (10 * NS_PER_MS), 84);
	}
}

/* The last sleep ends at 201 ms, and the holder half a millisecond before or after. */
static void a_lock_s_holder_may_still_be_exiting_when_the_try_succeeds(void)
{
	for (int end_us = 200500; end_us <= 201500; end_us += 1000) {
		AUTO(mem)
		char *script =
			mem_printf("cpus 2\nsh: spawn a; spawn b; slots 2; work 50us; "
				   "join\n[a] db: work %dus\n"
				   "[b] db: work 1ms; repeat 8; sleep 25ms; end; work 200ms\n",
				   end_us);
		DIAGNOSE(run, script);

		ASSERT_INT((finding_of(&run, KIND_LOCK)->cost_ns + 5 * NS_PER_MS) /
				   (10 * NS_PER_MS),
			   20);
	}
}

SUITE("sleep_run", TEST(a_lock_s_holder_may_still_be_exiting_when_the_try_succeeds),
      TEST(a_slow_tick_does_not_end_a_wait_with_long_timeouts),
      TEST(a_late_timer_does_not_end_the_tries_for_a_lock),
      TEST(the_last_piece_of_a_back_off_may_be_the_longest),
      TEST(sleeps_between_a_call_and_its_reply_are_a_part_of_the_wait),
      TEST(a_brief_wait_after_one_sleep_is_no_retry_of_it),
      TEST(a_retry_takes_a_tenth_of_the_sleep_but_from_50_us_to_1_ms),
      TEST(the_last_piece_is_ended_by_something_else_and_within_the_timeout),
      TEST(a_poll_has_two_sleeps_and_none_after_what_it_polled_for),
      TEST(a_thread_that_ends_as_a_sleep_is_cut_short_was_stopped),
      TEST(a_thread_that_works_on_after_its_wake_up_was_no_ticker));
