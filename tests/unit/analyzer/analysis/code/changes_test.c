#include "analyzer/analysis/code/changes.h"

#include "tests/unit/analyzer/sampled.h"

/* Ten functions that take turns, of which the first works for `first_us`. */
static void add_run(struct function_changes *changes, int side, int seed, int first_us)
{
	AUTO(buffer) struct buffer script = { 0 };
	struct error err;

	buffer_printf(&script, "seed %d\napp: repeat 200", seed);
	for (int i = 0; i < 10; i++)
		buffer_printf(&script, "; stack f%d; work %dus~80%%", i, i ? 1000 : first_us);
	buffer_add_text(&script, "; end\n");

	SAMPLED(run, script.data);

	ASSERT_INT(function_changes_add(changes, side, run.store, 1, &err), 0);
}

static void sampling_error_is_no_change(void)
{
	for (int seed = 1; seed <= 10; seed++) {
		AUTO(function_changes) struct function_changes changes = { 0 };
		AUTO(array) function_change_list list = { 0 };

		add_run(&changes, 0, seed, 1000);
		add_run(&changes, 1, 100 + seed, 1000);
		function_changes_list(&changes, TIME_RUNNING, &list);
		ASSERT_INT(list.count, 0);
	}
}

static void more_runs_show_a_smaller_change(void)
{
	AUTO(function_changes) struct function_changes changes = { 0 };
	AUTO(array) function_change_list list = { 0 };

	for (int seed = 1; seed <= 10; seed++) {
		add_run(&changes, 0, seed, 1000);
		add_run(&changes, 1, 100 + seed, 1500);
	}
	function_changes_list(&changes, TIME_RUNNING, &list);
	CU_ASSERT_FATAL(list.count == 1);
	ASSERT_TEXT(list.items[0].name, "f0");
	CU_ASSERT_DOUBLE_EQUAL(list.items[0].new_ns - list.items[0].old_ns, 100e6,
			       list.items[0].noise_ns);
	CU_ASSERT(list.items[0].noise_ns < 100e6);
}

static void a_run_with_no_stacks_is_not_taken_for_one_with_no_time(void)
{
	AUTO(function_changes) struct function_changes changes = { 0 };
	AUTO(array) function_change_list list = { 0 };
	AUTO(store) struct store *plain = story_load(build_story, NULL);

	add_run(&changes, 0, 1, 1000);
	ASSERT_INT(function_changes_add(&changes, 1, plain, 1, &(struct error){ 0 }), 0);
	function_changes_list(&changes, TIME_RUNNING, &list);
	ASSERT_INT(list.count, 0);
}

SUITE("code_changes", TEST(sampling_error_is_no_change), TEST(more_runs_show_a_smaller_change),
      TEST(a_run_with_no_stacks_is_not_taken_for_one_with_no_time));
