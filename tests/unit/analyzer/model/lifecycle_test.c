/* Births, execs and exits, as stories whose answers were worked out on paper. */
#include "tests/unit/analyzer/model/lines.h"

static void an_orphan_stays_under_its_parent_and_in_scope(void)
{
	STORY(LINE(0, "task", ",'tid':1,'pid':1"), LINE(0, "task", ",'tid':9,'pid':9"),
	      LINE(0, "scope", ",'pid':1"), SWITCH(1, 0, "R", 1), LINE(2, "fork", ",'child_tid':2"),
	      SWITCH(3, 0, "S", 2), LINE(4, "fork", ",'child_tid':3"), LINE(5, "exit", ""),
	      SWITCH(6, 0, "Z", 3), END(20));

	ASSERT_ROWS(store,
		    "SELECT p.pid, q.pid, p.in_scope FROM process p LEFT JOIN process q ON q.upid "
		    "= p.parent_upid ORDER BY 1",
		    "1|-|1 2|1|1 3|2|1 9|-|0");
}

static void a_fatal_signal_is_the_one_that_was_sent(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "fork", ",'child_tid':2"),
	      LINE(2, "signal_sent", ",'signal':15,'target_tid':2"), SWITCH(3, 0, "S", 2),
	      LINE(4, "signal_taken", ",'signal':9"), LINE(5, "exit", ""), SWITCH(6, 0, "Z", 0),
	      END(9));

	ASSERT_ROWS(store, "SELECT exit_code, exit_signal FROM process WHERE pid = 2", "-|15");
}

static void two_events_of_one_birth_make_one_thread(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "fork", ",'child_tid':2,'thread':null"),
	      LINE(1, "fork", ",'child_tid':2,'thread':true"), END(9));

	ASSERT_ROWS(store, "SELECT count(*), count(DISTINCT upid) FROM thread", "2|1");
}

static void a_task_cannot_fork_itself(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "fork", ",'child_tid':1"), END(9));

	ASSERT_ROWS(store, "SELECT count(*) FROM thread", "1");
	ASSERT_ROWS(store, "SELECT name, count FROM anomaly ORDER BY name", "impossible_event|1");
}

static void an_exit_code_is_the_low_byte_of_the_call(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "fork", ",'child_tid':2"), SWITCH(3, 0, "S", 2),
	      LINE(4, "exit_call", ",'code':259"), LINE(5, "exit", ""), SWITCH(6, 0, "Z", 0),
	      END(9));

	ASSERT_ROWS(store, "SELECT exit_code, exit_signal FROM process WHERE pid = 2", "3|-");
}

static void a_reported_status_outranks_the_call_even_after_the_stop(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "fork", ",'child_tid':2"), SWITCH(3, 0, "S", 2),
	      LINE(4, "exit_call", ",'code':3"), LINE(5, "exit", ""), SWITCH(6, 0, "Z", 0), END(9),
	      LINE(12, "exit_status", ",'tid':2,'signal':11"));

	ASSERT_ROWS(store, "SELECT exit_code, exit_signal FROM process WHERE pid = 2", "-|11");
}

static void a_signal_that_is_handled_or_harmless_ends_nothing(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "fork", ",'child_tid':2"),
	      LINE(2, "signal_sent", ",'signal':15,'target_tid':2"), SWITCH(3, 0, "S", 2),
	      LINE(4, "signal_taken", ",'signal':15,'effective':false"),
	      LINE(4, "signal_taken", ",'signal':17"), LINE(5, "exit", ""), SWITCH(6, 0, "Z", 0),
	      END(9));

	ASSERT_ROWS(store, "SELECT exit_code, exit_signal FROM process WHERE pid = 2", "-|-");
}

static void the_first_reading_of_the_arguments_is_kept(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "exec", ",'path':'/bin/cc'"),
	      LINE(2, "argv", ",'pid':1,'arguments':['cc','a.c']"),
	      LINE(3, "argv", ",'pid':1,'arguments':['rewritten']"), END(9));

	ASSERT_ROWS(store, "SELECT name, cmdline FROM process", "cc|cc a.c");
	ASSERT_ROWS(store, "SELECT ts, exe, argv FROM process_exec", "1|/bin/cc|[\"cc\",\"a.c\"]");
}

static void a_child_has_its_parents_program_until_it_execs(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "exec", ",'path':'/bin/sh'"),
	      LINE(2, "fork", ",'child_tid':2"),
	      LINE(3, "rename", ",'target_tid':2,'name':'subshell'"), END(9));

	ASSERT_ROWS(store, "SELECT name, exe FROM process WHERE pid = 2", "subshell|/bin/sh");
}

#define SCOPES \
	"SELECT tid, is_self, p.in_scope FROM process p JOIN thread USING (upid) ORDER BY tid"
#define EXEC(ts, path) LINE(ts, "exec", ",'path':'" path "'")
#define IS_PERCEPT(ts, pid) LINE(ts, "scope", ",'role':'self','pid':" #pid)

static void a_process_that_only_runs_percept_is_its_own_with_its_children(void)
{
	STORY(SWITCH(0, 0, "R", 1), EXEC(1, "/bin/sh"), LINE(2, "fork", ",'child_tid':2"),
	      SWITCH(3, 0, "S", 2), EXEC(4, "/bin/percept"), IS_PERCEPT(5, 2),
	      LINE(6, "fork", ",'child_tid':3"), END(9));

	ASSERT_ROWS(store, SCOPES, "1|0|1 2|1|0 3|1|0");
}

static void a_subshell_that_ends_in_percept_stays_in_scope_with_its_children(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "fork", ",'child_tid':2"), SWITCH(2, 0, "S", 2),
	      LINE(3, "fork", ",'child_tid':3"), EXEC(4, "/bin/percept"), IS_PERCEPT(5, 2), END(9));

	ASSERT_ROWS(store, SCOPES, "1|0|1 2|0|1 3|0|1");
}

static void so_does_a_process_that_ran_another_program_before(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "fork", ",'child_tid':2"), SWITCH(2, 0, "S", 2),
	      EXEC(3, "/bin/sh"), EXEC(4, "/bin/percept"), IS_PERCEPT(5, 2), SWITCH(6, 0, "S", 7),
	      EXEC(7, "/bin/percept"), IS_PERCEPT(8, 7), END(9));

	ASSERT_ROWS(store, SCOPES, "1|0|1 2|0|1 7|0|1");
}

static void a_child_that_the_collector_took_over_from_a_shell_stays_in_scope(void)
{
	STORY(LINE(0, "task", ",'tid':1,'pid':1"),
	      LINE(0, "task", ",'tid':2,'pid':2,'parent_pid':1"), IS_PERCEPT(0, 1),
	      SWITCH(1, 0, "R", 2), END(9));

	ASSERT_ROWS(store, SCOPES, "1|1|0 2|0|1");
}

SUITE("lifecycle", TEST(an_orphan_stays_under_its_parent_and_in_scope),
      TEST(a_fatal_signal_is_the_one_that_was_sent), TEST(two_events_of_one_birth_make_one_thread),
      TEST(a_task_cannot_fork_itself), TEST(an_exit_code_is_the_low_byte_of_the_call),
      TEST(a_reported_status_outranks_the_call_even_after_the_stop),
      TEST(a_signal_that_is_handled_or_harmless_ends_nothing),
      TEST(the_first_reading_of_the_arguments_is_kept),
      TEST(a_child_has_its_parents_program_until_it_execs),
      TEST(a_process_that_only_runs_percept_is_its_own_with_its_children),
      TEST(a_subshell_that_ends_in_percept_stays_in_scope_with_its_children),
      TEST(so_does_a_process_that_ran_another_program_before),
      TEST(a_child_that_the_collector_took_over_from_a_shell_stays_in_scope));
