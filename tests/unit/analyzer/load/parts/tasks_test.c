#include "tests/unit/analyzer/stories.h"

static void a_task_has_only_the_times_that_the_recording_saw(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT pid, cmdline, exe, parent_upid, start_ts, end_ts, in_scope "
		    "FROM process ORDER BY upid",
		    "10|make all|-|-|-|-|1 20|-|-|-|-|-|0 11|cc a.c|/bin/cc|1|1005|1090|1");
	ASSERT_ROWS(store, "SELECT tid, upid, name, start_ts, end_ts, in_scope FROM thread",
		    "10|1|make|-|-|1 20|2|hog|-|-|0 11|3|cc|1005|1090|1");
}

static void a_process_ends_with_a_code_or_a_signal_and_never_both(void)
{
	AUTO(store)
	struct store *store = simulated_load("sh: spawn fail; spawn crash; spawn server; work 5ms\n"
					     "fail: exit 3\ncrash: exit -11\nserver: sleep 1h\n");

	ASSERT_ROWS(store, "SELECT name, exit_code, exit_signal FROM process ORDER BY upid",
		    "sh|0|- fail|3|- crash|-|11 server|-|-");
}

static void each_exec_keeps_its_arguments_apart_as_json(void)
{
	AUTO(store)
	struct store *store =
		story_load("{'ts':10,'type':'switch','next_tid':5,'next_name':'sh'}\n"
			   "{'ts':20,'type':'exec','path':'/bin/env'}\n"
			   "{'ts':30,'type':'exec','path':'/bin/grep'}\n"
			   "{'type':'argv','pid':5,'arguments':['grep','a b','','\\'']}\n"
			   "{'ts':40,'type':'other'}\n",
			   NULL);

	ASSERT_ROWS(store, "SELECT ts, exe, argv FROM process_exec",
		    "20|/bin/env|- 30|/bin/grep|[\"grep\",\"a b\",\"\",\"\\\"\"]");
	ASSERT_ROWS(store, "SELECT exe FROM process", "/bin/grep");
}

static void a_task_that_ended_before_the_start_is_listed_only_as_an_ancestor(void)
{
	AUTO(store)
	struct store *store =
		story_load("{'type':'fact','key':'await_start','value':'1'}\n"
			   "{'ts':10,'type':'switch','next_tid':5,'next_name':'parent'}\n"
			   "{'type':'fork','child_tid':6,'name':'brief'}\n"
			   "{'type':'fork','child_tid':7,'name':'orphan'}\n"
			   "{'ts':20,'type':'exit'}\n"
			   "{'type':'switch','prev_state':'Z','next_tid':6}\n"
			   "{'ts':30,'type':'exit'}\n"
			   "{'type':'switch','prev_state':'Z','next_tid':7}\n"
			   "{'ts':40,'type':'start'}\n"
			   "{'ts':50,'type':'other'}\n",
			   NULL);

	ASSERT_ROWS(store, "SELECT name, in_scope FROM process ORDER BY upid", "parent|0 orphan|1");
	ASSERT_ROWS(store, "SELECT name, start_ts FROM thread", "orphan|-");
}

static void the_ids_of_a_second_recording_follow_those_of_the_first(void)
{
	AUTO(store) struct store *store = story_add(story_add(NULL, build_story), build_story);

	ASSERT_ROWS(store,
		    "SELECT p.recording_id, upid, parent_upid, main_utid, utid FROM main.process p "
		    "JOIN main.thread USING (upid) WHERE pid = 11 ORDER BY 1",
		    "1|3|1|3|3 2|6|4|6|6");
}

SUITE("load_tasks", TEST(a_task_has_only_the_times_that_the_recording_saw),
      TEST(a_process_ends_with_a_code_or_a_signal_and_never_both),
      TEST(each_exec_keeps_its_arguments_apart_as_json),
      TEST(a_task_that_ended_before_the_start_is_listed_only_as_an_ancestor),
      TEST(the_ids_of_a_second_recording_follow_those_of_the_first));
