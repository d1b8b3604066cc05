#include "tests/unit/analyzer/analysis/diagnosed.h"

/* One letter for each child of the command: Plain, Inputs or Slot. */
static void expect_launches(const char *script, const char *expected)
{
	DIAGNOSE(run, script);
	AUTO(buffer) struct buffer letters = { 0 };

	for (uint32_t at = run.threads[1].first_child; at; at = run.threads[at].next_sibling)
		buffer_add_char(&letters, "PIS"[run.threads[at].launch]);
	ASSERT_TEXT(buffer_text(&letters), expected);
}

#define JOBS "\ncc: work 20ms~40%\nld: work 5ms\n"

static void a_child_that_follows_an_end_at_the_limit_waited_for_a_slot(void)
{
	expect_launches(
		"cpus 8\nbuild: repeat 6; slots 3; spawn cc; end; join; spawn ld; join" JOBS,
		"IIISSSP");
}

static void batches_that_are_joined_have_no_slots(void)
{
	expect_launches("cpus 8\nsh: repeat 3; spawn cc; spawn cc; join; end" JOBS, "PPPPPP");
}

/* The second of each pair ends while the parent is awake. */
static void a_parent_that_sleeps_on_with_free_slots_begins_a_new_batch(void)
{
	expect_launches(
		"cpus 8\nsh: repeat 4; spawn a; spawn b; slots 2; work 2ms; sleep 50ms; end\n"
		"a: work 20ms\nb: work 21ms\n",
		"PPPPPPPP");
}

static void unlike_children_after_a_team_that_ended_at_once_waited_for_no_slot(void)
{
	expect_launches(
		"cpus 8\napp: repeat 5; thread w; end; join; thread x; thread y; thread z; join\n"
		"w: work 20ms\nx: work 30ms\ny: work 30ms\nz: work 30ms\n",
		"PPPPPPPP");
}

static void one_slot_is_believed_only_of_a_known_runner(void)
{
	expect_launches("sh: repeat 6; spawn cc; join; end" JOBS, "PPPPPP");
	expect_launches("make: repeat 6; spawn cc; join; end" JOBS, "ISSSSS");
	expect_launches("xargs -P 1: repeat 6; spawn cc; join; end" JOBS, "ISSSSS");
	expect_launches("make --jobs=8: repeat 6; spawn cc; join; end" JOBS, "IIIIII");
}

static void a_file_that_one_job_writes_and_another_names_is_an_input(void)
{
	DIAGNOSE(run,
		 "make: spawn a; join; spawn b; join; spawn b; join; spawn b; join; spawn c; join\n"
		 "[a] sh -c gen >out/a.c: work 5ms\n[b] true: work 5ms\n[c] cc -o a.o out/a.c: "
		 "work 5ms\n");

	ASSERT_INT(run.threads[6].inputs.count, 1);
	ASSERT_INT(run.threads[6].inputs.items[0], 2);
	ASSERT_INT(run.threads[3].inputs.count, 0);
}

/* Each make has three compilations of 100 ms, which would take 100 ms together. */
static void three_compilations_in_a_row_show_one_slot_and_other_steps_do_not(void)
{
	DIAGNOSE(run, "cpus 4\nsh: repeat 2; spawn make; join; end\nmake: repeat 3; spawn gcc; "
		      "join; end\ngcc -c a.c: work 100ms\n");
	DIAGNOSE(steps, "cpus 4\nmake: repeat 3; spawn sh; join; end\nsh -c step: work 100ms\n");

	ASSERT_INT((finding_of(&run, KIND_JOB_LIMIT)->cost_ns + NS_PER_MS / 2) / NS_PER_MS, 400);
	ASSERT_INT(steps.diagnosis.findings.count, 1);
	ASSERT_INT(steps.diagnosis.findings.items->kind, KIND_SERIAL);
}

/* As GNU parallel --pipe does. Six jobs of 100 ms on two slots take 300 ms. */
static void a_runner_s_fork_that_feeds_a_job_takes_no_slot(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 4\nparallel -j2: repeat 6; slots 3; spawn jq; spawn feeder; end; join\n"
		"jq: work 100ms\n[feeder] parallel -j2: work 1ms; sleep 98ms\n");

	ASSERT_ROWS(store, "SELECT estimate_ns / 10000000 FROM whatif WHERE cpus = 4", "30");
}

SUITE("slots", TEST(a_runner_s_fork_that_feeds_a_job_takes_no_slot),
      TEST(three_compilations_in_a_row_show_one_slot_and_other_steps_do_not),
      TEST(a_child_that_follows_an_end_at_the_limit_waited_for_a_slot),
      TEST(batches_that_are_joined_have_no_slots),
      TEST(a_parent_that_sleeps_on_with_free_slots_begins_a_new_batch),
      TEST(unlike_children_after_a_team_that_ended_at_once_waited_for_no_slot),
      TEST(one_slot_is_believed_only_of_a_known_runner),
      TEST(a_file_that_one_job_writes_and_another_names_is_an_input));
