/* The rows of traced calls, as stories whose answers were worked out on paper. */
#include "tests/unit/analyzer/model/lines.h"

static void calls_keep_their_nesting_and_their_values(void)
{
	STORY(SWITCH(0, 0, "R", 1),
	      LINE(1, "call_enter", ",'function':'f','caller':'main','args':'7'"),
	      LINE(2, "call_enter", ",'function':'g'"),
	      LINE(5, "call_exit", ",'function':'g','result':'0'"), END(20));

	ASSERT_ROWS(store,
		    "SELECT id, parent_id, ts, dur, function, caller, args, result FROM _call",
		    "1|-|1|-|f|main|7|- 2|1|2|3|g|-|-|0");
}

static void percepts_own_calls_are_left_out(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(0, "scope", ",'pid':1,'role':'self'"),
	      LINE(1, "call_enter", ",'function':'f'"), SWITCH(2, 0, "S", 2),
	      LINE(3, "call_enter", ",'function':'g'"), END(20));

	ASSERT_ROWS(store, "SELECT function FROM _call", "g");
}

static void a_call_that_returned_is_recursive_only_inside_another_that_did(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "call_enter", ",'function':'f','stack_pointer':900"),
	      LINE(2, "call_enter", ",'function':'f','stack_pointer':800"),
	      LINE(3, "call_enter", ",'function':'f','stack_pointer':700"),
	      LINE(4, "call_enter", ",'function':'f','stack_pointer':600"),
	      LINE(5, "call_exit", ",'function':'f','stack_pointer':600"),
	      LINE(6, "call_exit", ",'function':'f','stack_pointer':800"),
	      LINE(7, "call_exit", ",'function':'f','stack_pointer':900,'unfinished':true"),
	      END(20));

	ASSERT_ROWS(store, "SELECT dur, is_recursive FROM _call", "-|0 4|0 -|1 1|1");
}

SUITE("load_calls", TEST(calls_keep_their_nesting_and_their_values),
      TEST(percepts_own_calls_are_left_out),
      TEST(a_call_that_returned_is_recursive_only_inside_another_that_did));
