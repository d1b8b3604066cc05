#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

/* `expected` is the utids that WHO names, with spaces between. */
static void assert_matches(const char *story, const char *who, bool descendants,
			   const char *expected)
{
	AUTO(store) struct store *store = story_load(story, NULL);
	const struct focus *focus = focus_of(store);
	AUTO(mem) bool *matched = mem_new(focus->utid_limit, sizeof(*matched));
	AUTO(buffer) struct buffer utids = { 0 };
	struct error err;

	ASSERT_INT(focus_match(store, focus, who, descendants, matched, &err), 0);
	for (uint32_t utid = 0; utid < focus->utid_limit; utid++)
		if (matched[utid])
			buffer_printf(&utids, "%s%u", utids.size ? " " : "", utid);
	ASSERT_TEXT(buffer_text(&utids), expected);
}

/* In order of utid: the command sh, an outside sh, the command's thread, child and grandchild. */
static const char family[] = "{'type':'fact','key':'scoped','value':'1'}\n"
			     "{'ts':0,'type':'task','tid':10,'pid':10,'name':'sh'}\n"
			     "{'type':'task','tid':20,'pid':20,'name':'sh'}\n"
			     "{'type':'scope','pid':10}\n"
			     "{'type':'switch','next_tid':10}\n"
			     "{'ts':1,'type':'fork','child_tid':11,'thread':true,'name':'reader'}\n"
			     "{'ts':2,'type':'fork','child_tid':12,'name':'[x]'}\n"
			     "{'ts':3,'type':'switch','next_tid':12}\n"
			     "{'ts':4,'type':'fork','child_tid':13,'name':'leaf'}\n";

static void a_pid_a_name_or_a_glob_on_the_command_line_matches(void)
{
	assert_matches(build_story, "11", false, "3");
	assert_matches(build_story, "cc", false, "3");
	assert_matches(build_story, "*a.c", false, "3");
	assert_matches(build_story, "*", false, "1 3");
}

static void a_process_brings_its_threads_but_a_thread_comes_alone(void)
{
	assert_matches(family, "10", false, "1 3");
	assert_matches(family, "11", true, "3");
	assert_matches(family, "reader", true, "3");
}

static void descendants_are_followed_to_any_depth(void)
{
	assert_matches(family, "10", true, "1 3 4 5");
	assert_matches(family, "12", true, "4 5");
}

static void a_name_that_looks_like_a_glob_matches_itself(void)
{
	assert_matches(family, "[x]", false, "4");
}

static void an_outsider_matches_only_if_the_scope_has_no_match(void)
{
	assert_matches(family, "sh", false, "1 3");
	assert_matches(family, "20", false, "2");
	assert_matches(build_story, "hog", false, "2");
}

static void no_match_is_an_error_that_lists_the_scope(void)
{
	AUTO(store) struct store *store = story_add(NULL, build_story);
	struct error err;

	ASSERT_INT(focus_set(store, SELECTING("rustc"), true, &err), -ENOENT);
	ASSERT_TEXT(err.text, "no process or thread matches \"rustc\"");
	ASSERT_CONTAINS(err.remedy, "The scope has: cc (11), make (10).");
}

SUITE("focus_match", TEST(a_pid_a_name_or_a_glob_on_the_command_line_matches),
      TEST(a_process_brings_its_threads_but_a_thread_comes_alone),
      TEST(descendants_are_followed_to_any_depth),
      TEST(a_name_that_looks_like_a_glob_matches_itself),
      TEST(an_outsider_matches_only_if_the_scope_has_no_match),
      TEST(no_match_is_an_error_that_lists_the_scope));
