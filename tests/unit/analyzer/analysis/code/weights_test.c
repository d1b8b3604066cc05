#include "common/base/units.h"
#include "tests/unit/analyzer/sampled.h"

#define BY_FUNCTION                                                                            \
	"SELECT state, function, sum(dur) FROM stack_sample LEFT JOIN stack USING (stack_id) " \
	"GROUP BY 1, 2"

static void running_samples_share_the_true_running_time(void)
{
	STORY(SWITCH(0, 0, "R", 1), RUNNING_IN("5ms", 1, "'f'"), RUNNING_IN("10ms", 1, "'g'"),
	      RUNNING_IN("15ms", 1, "'g'"), END("18ms"));

	ASSERT_ROWS(store, BY_FUNCTION, "running|f|6000000 running|g|12000000");
}

static void a_sample_counts_by_its_period(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(10, "sample", ",'tid':1,'period_ns':10,'frames':['f']"),
	      LINE(39, "sample", ",'tid':1,'period_ns':30,'frames':['g']"), END(40));

	ASSERT_ROWS(store, BY_FUNCTION, "running|f|10 running|g|30");
}

static void a_few_samples_do_not_speak_for_a_long_time(void)
{
	STORY(SWITCH(0, 0, "R", 1), RUNNING_IN("5ms", 1, "'f'"), END("10s"));

	ASSERT_ROWS(store, "SELECT running_ns < 50e6 FROM function_summary", "1");
	ASSERT_ROWS(store, "SELECT running_ns, running_unnamed_ns > 9.9e9 FROM code_summary",
		    "10000000000|1");
}

static void processes_too_short_to_sample_swell_no_function(void)
{
	SAMPLED(build, "make: repeat 300; spawn sh; join; end; spawn cc; join\n"
		       "sh: stack main > start_up; work 2ms\n"
		       "cc: stack main > compile; work 400ms\n");

	ASSERT_INT(sampled_ns(&build, "compile", "running_ns"), 400 * NS_PER_MS);
	ASSERT_ROWS(build.store, "SELECT running_unnamed_ns, critical_unnamed_ns FROM code_summary",
		    "600000000|600000000");
}

/* A process is born at `ms`, and runs until `end`. */
#define RUN(ms, end, tid, name, sample)                                     \
	LINE(ms##000000, "fork", ",'child_tid':" #tid ",'name':'" name "'") \
	SWITCH(ms##000000, 0, "R", tid) sample SWITCH(end##000000, 0, "X", 1)

static void a_short_run_with_no_sample_takes_the_nearest_of_its_kin_that_ran_as_long(void)
{
	STORY(SWITCH(0, 0, "R", 1), RUN(10, 13, 2, "job1", RUNNING_IN("11ms", 2, "'early'")),
	      RUN(20, 23, 3, "job2", ""), RUN(70, 73, 4, "job3", ""),
	      RUN(80, 83, 5, "job4", RUNNING_IN("81ms", 5, "'late'")),
	      /* Far shorter, another program, and long after any. */
	      RUN(90, 91, 6, "job5", ""), RUN(92, 95, 7, "other", ""),
	      RUN(9000, 9003, 8, "job6", ""),
	      /* Too long to have missed its samples by chance. */
	      RUN(9100, 9125, 9, "job7", RUNNING_IN("9101ms", 9, "'long'")),
	      RUN(9200, 9225, 10, "job8", ""), END("10s"));

	ASSERT_ROWS(
		store,
		"SELECT tid, function, dur / 1000000 FROM stack_sample JOIN thread USING (utid) "
		"LEFT JOIN stack USING (stack_id) WHERE state = 'running' AND tid > 1 ORDER BY 1",
		"2|early|3 3|early|3 4|late|3 5|late|3 6|-|1 7|-|3 8|-|3 9|long|25 10|-|25");
	ASSERT_ROWS(
		store,
		"SELECT running_ns, running_samples FROM function_summary WHERE function = 'late'",
		"6000000|1");
}

#define ARGUMENTS(ts, pid, word) LINE(ts, "argv", ",'pid':" #pid ",'arguments':['tool','" word "']")

static void a_short_run_prefers_one_with_its_own_arguments(void)
{
	STORY(SWITCH(0, 0, "R", 1),
	      RUN(10, 13, 2, "tool", ARGUMENTS("11ms", 2, "d") RUNNING_IN("11ms", 2, "'decode'")),
	      RUN(20, 23, 3, "tool", ARGUMENTS("21ms", 3, "e") RUNNING_IN("21ms", 3, "'encode'")),
	      RUN(24, 27, 4, "tool", ARGUMENTS("25ms", 4, "d")), END("30ms"));

	ASSERT_ROWS(store, "SELECT function, running_ns / 1000000 FROM function_summary ORDER BY 1",
		    "decode|6 encode|3");
}

static void each_threads_rows_add_up_to_its_time_in_any_window(void)
{
	static const char script[] =
		"cpus 3\napp: stack main; repeat 5; thread w; end; join; disk 80ms\n"
		"w: repeat 150; stack a; work 900us~90%; lock; stack b; work 300us~90%; unlock; "
		"sleep 200us~90%; end\noutside hog: repeat 50; work 3ms; sleep 3ms; end\n";
	const struct focus_request *const requests[] = { NULL, BETWEEN("101ms", "233ms"),
							 SELECTING("103") };

	for (size_t i = 0; i < LENGTH_OF(requests); i++) {
		AUTO(sampled) struct sampled run = sampled_load(script, requests[i]);

		ASSERT_ROWS(
			run.store,
			"SELECT count(*) > 0, sum(running_ns != (SELECT total(dur) FROM "
			"stack_sample s "
			"WHERE s.utid = t.utid AND state = 'running')), sum(sleeping_ns + io_ns != "
			"(SELECT total(dur) FROM stack_sample s WHERE s.utid = t.utid AND state = "
			"'blocked')) FROM thread_summary t JOIN focus_thread USING (utid)",
			"1|0|0");
		ASSERT_ROWS(run.store,
			    "SELECT count(*) FROM stack_sample, focus WHERE critical_ns NOT "
			    "BETWEEN 0 AND dur "
			    "OR ts NOT BETWEEN start_ts AND end_ts OR utid NOT IN focus_thread",
			    "0");
	}
}

static void a_recording_with_no_samples_has_no_rows(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(
		store,
		"SELECT (SELECT count(*) FROM stack_sample), (SELECT count(*) FROM code_summary), "
		"(SELECT count(*) FROM function_summary)",
		"0|0|0");
}

SUITE("code_weights", TEST(running_samples_share_the_true_running_time),
      TEST(a_sample_counts_by_its_period), TEST(a_few_samples_do_not_speak_for_a_long_time),
      TEST(processes_too_short_to_sample_swell_no_function),
      TEST(a_short_run_with_no_sample_takes_the_nearest_of_its_kin_that_ran_as_long),
      TEST(a_short_run_prefers_one_with_its_own_arguments),
      TEST(each_threads_rows_add_up_to_its_time_in_any_window),
      TEST(a_recording_with_no_samples_has_no_rows));
