#include "tests/unit/analyzer/sampled.h"

static void own_and_total_times_are_the_simulators(void)
{
	SAMPLED(run,
		"app: repeat 300; stack main > walk > walk > walk; work 3ms~50%; system 1ms~50%; "
		"stack main > walk > visit; spin 2ms~50%; stack main > save; disk 6ms; end\n");

	ARRAY_EACH(truth, run.truth) {
		ASSERT_SAMPLED(sampled_ns(&run, truth->name, "running_ns"), truth->running_ns);
		ASSERT_SAMPLED(sampled_ns(&run, truth->name, "system_ns"), truth->system_ns);
		ASSERT_SAMPLED(sampled_ns(&run, truth->name, "pausing_ns"), truth->spinning_ns);
		ASSERT_SAMPLED(sampled_ns(&run, truth->name, "total_running_ns"),
			       truth->total_running_ns);
		ASSERT_INT(sampled_ns(&run, truth->name, "blocked_ns"), truth->blocked_ns);
		ASSERT_INT(sampled_ns(&run, truth->name, "total_blocked_ns"),
			   truth->total_blocked_ns);
	}
	ASSERT_INT(run.truth.count, 4);
}

static void the_runtime_keeps_its_running_time_unless_it_is_inlined(void)
{
	STORY(SWITCH(0, 0, "R", 1),
	      RUNNING_IN("5ms", 1, "{'function':'memcpy','module':'/lib/libc.so.6'},'copy'"),
	      RUNNING_IN("9ms", 1, "{'function':'std::max<int>','inlined':true},'copy'"),
	      END("10ms"));

	ASSERT_ROWS(
		store,
		"SELECT function, user_caller, running_ns, total_running_ns FROM function_summary "
		"ORDER BY 1",
		"copy|-|5000000|10000000 memcpy|copy|5000000|5000000 std::max<int>|-|0|5000000");
}

static void inlined_code_names_its_caller_and_start_up_code_is_marked(void)
{
	STORY(SWITCH(0, 0, "R", 1),
	      RUNNING_IN("5ms", 1,
			 "{'function':'mix','inlined':true},'rehash','std::for_each','run','start_"
			 "thread'"),
	      END("6ms"));

	ASSERT_ROWS(store, "SELECT function, user_caller, is_start_up FROM function_summary",
		    "mix|rehash|0 rehash|-|0 std::for_each|-|0 run|-|0 start_thread|-|1");
}

static void one_name_in_two_modules_is_two_functions(void)
{
	SAMPLED(run, "a: stack main; work 20ms; spawn b; join\nb: stack main; work 30ms\n");

	ASSERT_ROWS(run.store,
		    "SELECT module, running_ns FROM function_summary WHERE function = 'main' ORDER "
		    "BY 1",
		    "a|20000000 b|30000000");
}

static void one_name_in_two_sources_is_two_functions(void)
{
	SAMPLED(run, "a: stack f@a.c:1; work 200ms; stack f@b.c:1; work 300ms; stack g@g.h:1; work "
		     "50ms; "
		     "stack g@g.c:9; work 50ms\n");

	ASSERT_ROWS(run.store,
		    "SELECT function, round(running_ns / 1e8) * 100 FROM function_summary WHERE "
		    "function IN ('f', "
		    "'g') ORDER BY 1, 2",
		    "f|200.0 f|300.0 g|100.0");
}

SUITE("code_functions", TEST(own_and_total_times_are_the_simulators),
      TEST(the_runtime_keeps_its_running_time_unless_it_is_inlined),
      TEST(inlined_code_names_its_caller_and_start_up_code_is_marked),
      TEST(one_name_in_two_modules_is_two_functions),
      TEST(one_name_in_two_sources_is_two_functions));
