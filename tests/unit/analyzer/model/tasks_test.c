/* Which thread a tid means, and which process it belongs to, as stories whose answers were worked
 * out on paper. */
#include "tests/unit/analyzer/model/lines.h"

static void a_reused_tid_is_another_thread(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "fork", ",'child_tid':2,'name':'old'"),
	      SWITCH(2, 0, "R+", 2), LINE(5, "exit", ""), SWITCH(7, 0, "Z", 1),
	      LINE(8, "fork", ",'child_tid':2,'name':'new'"), SWITCH(9, 0, "S", 2), END(20));

	ASSERT_ROWS(store,
		    "SELECT t.name, start_ts, end_ts, running_ns FROM thread t JOIN thread_summary "
		    "USING (utid) WHERE tid = 2",
		    "old|1|7|5 new|8|-|11");
}

static void exec_from_a_second_thread_keeps_the_process(void)
{
	STORY(LINE(0, "task", ",'tid':1,'pid':1,'name':'before'"), SWITCH(0, 0, "R", 1),
	      LINE(1, "fork", ",'child_tid':2,'thread':true"), LINE(2, "exit", ""),
	      SWITCH(3, 0, "Z", 2),
	      LINE(5, "exec", ",'tid':1,'target_tid':1,'old_tid':2,'path':'/bin/after'"),
	      LINE(9, "switch", ",'prev_tid':1,'next_tid':0"), END(20));

	ASSERT_ROWS(store, "SELECT pid, name, exe, end_ts FROM process", "1|after|/bin/after|-");
	ASSERT_ROWS(store, "SELECT count(*) FROM gap", "0");
}

static void names_are_whole_and_valid(void)
{
	STORY(LINE(0, "switch", ",'next_tid':1,'next_name':'a [b]: c\\u001b'"),
	      LINE(5, "switch", ",'next_tid':2,'next_name_hex':'6361c3'"), END(9));

	ASSERT_ROWS(store, "SELECT hex(name) FROM thread", "61205B625D3A20631B 6361EFBFBD");
}

static void a_zombie_that_runs_again_was_still_exiting(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "fork", ",'child_tid':2"), SWITCH(3, 0, "S", 2),
	      LINE(5, "exit", ""), SWITCH(6, 0, "Z", 0), WAKE(8, 0, 2), SWITCH(10, 0, "R", 2),
	      SWITCH(12, 0, "X", 0), END(20));

	ASSERT_ROWS(store, "SELECT end_ts FROM thread WHERE tid = 2", "12");
	ASSERT_ROWS(store, "SELECT name, count FROM anomaly ORDER BY name",
		    "ran_after_last_switch|1");
}

static void a_tid_that_is_born_again_ends_its_last_owner(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(1, "fork", ",'child_tid':2"), SWITCH(3, 0, "R+", 2),
	      SWITCH(5, 0, "S", 1), LINE(9, "fork", ",'child_tid':2"), END(20));

	ASSERT_ROWS(store, "SELECT start_ts, end_ts FROM thread WHERE tid = 2 ORDER BY utid",
		    "1|5 9|-");
	ASSERT_ROWS(store, "SELECT name, count FROM anomaly ORDER BY name", "missing_death|1");
}

static void a_tgid_joins_threads_that_were_seen_apart(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(3, 0, "S", 2), LINE(4, "other", ",'pid':1"), END(9));

	ASSERT_ROWS(store,
		    "SELECT tid, pid, main_utid = utid FROM thread JOIN process USING (upid) ORDER "
		    "BY tid",
		    "1|1|1 2|1|0");
}

static void a_loop_of_parents_is_cut(void)
{
	STORY(FACT("await_start", "1"), LINE(0, "task", ",'tid':1,'pid':1,'parent_pid':2"),
	      LINE(0, "task", ",'tid':2,'pid':2,'parent_pid':1"), LINE(1, "start", ""),
	      SWITCH(2, 0, "R", 1), END(9));

	ASSERT_ROWS(store, "SELECT count(*), count(parent_upid) FROM process", "2|1");
}

static void a_kernel_thread_is_known_by_its_name(void)
{
	STORY(LINE(0, "switch", ",'next_tid':1,'next_name':'kworker/0:1'"),
	      LINE(3, "switch", ",'next_tid':2,'next_name':'worker'"), END(9));

	ASSERT_ROWS(store, "SELECT name FROM process WHERE is_kernel", "kworker/0:1");
}

SUITE("tasks", TEST(a_reused_tid_is_another_thread),
      TEST(exec_from_a_second_thread_keeps_the_process), TEST(names_are_whole_and_valid),
      TEST(a_zombie_that_runs_again_was_still_exiting),
      TEST(a_tid_that_is_born_again_ends_its_last_owner),
      TEST(a_tgid_joins_threads_that_were_seen_apart), TEST(a_loop_of_parents_is_cut),
      TEST(a_kernel_thread_is_known_by_its_name));
