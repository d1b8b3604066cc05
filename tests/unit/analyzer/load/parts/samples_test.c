#include "tests/unit/analyzer/sampled.h"

#define LOCKED                                                                                  \
	"{'function':'futex_wait','module':'/lib/libc.so.6'},"                                  \
	"{'function':'lock','module':'app','file':'a.c','line':3,'inlined':true},{'function':'" \
	"main'}"

static void equal_stacks_and_objects_are_stored_once(void)
{
	STORY(SWITCH(0, 0, "R", 1),
	      BLOCKED_IN(1, 1, LOCKED, ",'call':'futex','object_kind':'futex','object':'m'"),
	      BLOCKED_IN(2, 1, LOCKED, ",'object_kind':'futex','object':'m'"),
	      BLOCKED_IN(3, 1, LOCKED, ",'cut':true,'object_kind':'child'"), RUNNING_IN(4, 1, ""),
	      END(9));

	ASSERT_ROWS(store, "SELECT ts, stack_id, is_blocked, call, object_id FROM sample",
		    "1|1|1|futex|1 2|1|1|-|1 3|2|1|-|2 4|-|0|-|-");
	ASSERT_ROWS(store, "SELECT kind, name FROM wait_object", "futex|m child|-");
	ASSERT_ROWS(store,
		    "SELECT function, file, line, user_depth, frame_count, is_cut FROM stack",
		    "lock|a.c|3|1|3|0 lock|a.c|3|1|3|1");
	ASSERT_ROWS(
		store, "SELECT * FROM stack_frame WHERE stack_id = 1",
		"1|0|futex_wait|/lib/libc.so.6|-|-|0|1 1|1|lock|app|a.c|3|1|0 1|2|main|-|-|-|0|0");
}

static void samples_of_no_known_thread_or_after_the_stop_are_left_out(void)
{
	STORY(SWITCH(0, 0, "R", 1), RUNNING_IN(1, 77, "'f'"), END(9), RUNNING_IN(10, 1, "'f'"));

	ASSERT_ROWS(store, "SELECT count(*) FROM sample", "0");
}

static void each_recording_of_a_database_has_its_own_stacks(void)
{
	AUTO(mem)
	char *first = simulated_story("a: stack main > f; work 20ms; lock x; sleep 5ms\n");
	AUTO(mem)
	char *second = simulated_story("b: stack main > g; work 30ms; on file read /x; disk 7ms\n");
	AUTO(store) struct store *store = story_add(story_add(NULL, first), second);

	ASSERT_ROWS(store,
		    "SELECT recording_id, function, running_ns, blocked_ns FROM function_summary "
		    "WHERE running_ns",
		    "1|f|20000000|5000000 2|g|30000000|7000000");
	ASSERT_ROWS(store,
		    "SELECT recording_id, function, object FROM stack_sample JOIN stack USING "
		    "(stack_id) "
		    "WHERE state = 'blocked'",
		    "1|f|- 2|g|/x");
}

SUITE("load_samples", TEST(equal_stacks_and_objects_are_stored_once),
      TEST(samples_of_no_known_thread_or_after_the_stop_are_left_out),
      TEST(each_recording_of_a_database_has_its_own_stacks));
