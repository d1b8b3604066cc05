#include "analyzer/analysis/comparison.h"
#include "tests/unit/analyzer/stories.h"

/* make, the command, runs for 10 ns. Its child runs `cc ARGUMENT` for `child_ns`. */
static void add_run(struct comparison *comparison, enum side side, const char *target,
		    const char *argument, int child_ns)
{
	AUTO(mem)
	char *lines = mem_printf("{'type':'fact','key':'scoped','value':'1'}\n"
				 "{'ts':0,'type':'task','tid':10,'pid':10,'name':'make'}\n"
				 "{'type':'argv','pid':10,'arguments':['make','%s']}\n"
				 "{'type':'scope','pid':10}\n"
				 "{'type':'switch','next_tid':10}\n"
				 "{'ts':10,'type':'fork','child_tid':11,'name':'cc'}\n"
				 "{'type':'wakeup_new','target_tid':11}\n"
				 "{'type':'switch','next_tid':11}\n"
				 "{'type':'exec','path':'/bin/cc'}\n"
				 "{'type':'argv','pid':11,'arguments':['cc','%s']}\n"
				 "{'ts':'+%dns','type':'exit'}\n"
				 "{'type':'switch','prev_state':'Z','next_tid':0}\n",
				 target, argument, child_ns);
	AUTO(store) struct store *store = story_load(lines, NULL);
	struct error err;

	ASSERT_INT(comparison_add(comparison, side, store, true, &err), 0);
}

/* Each difference is written as the old and the new time, and then the old and the new count. */
static void assert_aspect(const struct comparison *comparison, enum aspect aspect,
			  const char *expected)
{
	AUTO(buffer) struct buffer text = { 0 };

	ARRAY_EACH(one, comparison->aspects[aspect].list)
		buffer_printf(&text, "%s%g|%g|%g|%g", text.size ? " " : "", one->ns[SIDE_OLD],
			      one->ns[SIDE_NEW], one->count[SIDE_OLD], one->count[SIDE_NEW]);
	ASSERT_TEXT(buffer_text(&text), expected);
}

static void assert_processes(const char *old_argument, const char *new_argument,
			     const char *expected)
{
	AUTO(comparison) struct comparison comparison = { 0 };

	add_run(&comparison, SIDE_OLD, "all", old_argument, 20);
	add_run(&comparison, SIDE_NEW, "check", new_argument, 50);
	assert_aspect(&comparison, ASPECT_PROCESS, expected);
}

static void processes_match_in_spite_of_temporary_names(void)
{
	assert_processes("/tmp/ccAbC123.s", "/tmp/ccXyZ789.s", "30|60|1|1 20|50|1|1");
	assert_processes("/tmp/tmp.x1/a.c", "/tmp/tmp.y2/a.c", "30|60|1|1 20|50|1|1");
}

static void children_with_other_arguments_do_not_match_but_the_commands_do(void)
{
	assert_processes("a.c", "b.c", "30|60|1|1 20|0|1|0 0|50|0|1");
	assert_processes("/tmp/cc1.s", "/tmp/cc1.o", "30|60|1|1 20|0|1|0 0|50|0|1");
}

static void a_sides_runs_are_added_up(void)
{
	AUTO(comparison) struct comparison comparison = { 0 };

	add_run(&comparison, SIDE_OLD, "all", "a.c", 20);
	add_run(&comparison, SIDE_OLD, "all", "b.c", 22);
	add_run(&comparison, SIDE_NEW, "all", "c.c", 50);
	CU_ASSERT(comparison.runs[SIDE_OLD].count == 2 && comparison.runs[SIDE_NEW].count == 1);
	assert_aspect(&comparison, ASPECT_PROGRAM, "42|50|2|1 20|10|2|1");
}

static void without_details_there_are_only_metrics_and_warnings(void)
{
	AUTO(comparison) struct comparison comparison = { 0 };
	AUTO(mem) char *lines = mem_printf("{'type':'warning','text':'odd'}\n%s", build_story);
	AUTO(store) struct store *store = story_load(lines, NULL);
	struct error err;

	ASSERT_INT(comparison_add(&comparison, SIDE_NEW, store, false, &err), 0);
	CU_ASSERT_FATAL(comparison.runs[SIDE_NEW].count == 1 && comparison.warnings.count == 1);
	ASSERT_INT(comparison.runs[SIDE_NEW].items[0].values[METRIC_CPU], 63);
	ASSERT_TEXT(comparison.warnings.items[0], "story: odd");
	assert_aspect(&comparison, ASPECT_PROGRAM, "");
}

SUITE("comparison", TEST(processes_match_in_spite_of_temporary_names),
      TEST(children_with_other_arguments_do_not_match_but_the_commands_do),
      TEST(a_sides_runs_are_added_up), TEST(without_details_there_are_only_metrics_and_warnings));
