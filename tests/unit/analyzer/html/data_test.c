#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/html/page_json.h"
#include "tests/unit/analyzer/stories.h"

static const char *add_build(struct buffer *out, const struct focus_request *request,
			     struct html_options options)
{
	AUTO(store) struct store *store = story_load(build_story, request);

	page_json_add(out, store, options);
	return buffer_text(out);
}

static void a_table_has_its_columns_and_its_rows(void)
{
	AUTO(buffer) struct buffer out = { 0 };
	const char *json = add_build(&out, NULL, (struct html_options){ 0 });

	ASSERT_JSON(json, "/tables/calls_flame/columns", "['stack','self_ns','count']");
	ASSERT_JSON(json, "/tables/calls_flame/rows", "[['compile',38,1],['compile;load',35,1]]");
	ASSERT_JSON(json, "/tables/diff_summary", "absent");
}

static void outsiders_are_named_only_on_request(void)
{
	AUTO(buffer) struct buffer plain = { 0 }, named = { 0 };

	ASSERT_CONTAINS(add_build(&plain, NULL, (struct html_options){ 0 }),
			"\"outside process A\"");
	CU_ASSERT_PTR_NULL(strstr(plain.data, "\"hog\""));
	ASSERT_CONTAINS(add_build(&named, NULL, (struct html_options){ .names_outsiders = true }),
			"\"hog\"");
}

static void a_selected_process_keeps_its_name(void)
{
	AUTO(buffer) struct buffer out = { 0 };

	ASSERT_CONTAINS(add_build(&out, SELECTING("cc"), (struct html_options){ 0 }), "\"cc a.c\"");
}

static void hidden_arguments_are_in_no_table_of_either_recording(void)
{
	AUTO(store) struct store *baseline = story_load(build_story, NULL);
	AUTO(buffer) struct buffer out = { 0 };
	const char *json = add_build(
		&out, NULL, (struct html_options){ .hides_arguments = true, .baseline = baseline });

	ASSERT_CONTAINS(json, "\"diff_processes\"");
	CU_ASSERT_PTR_NULL(strstr(json, "cc a.c"));
	CU_ASSERT_PTR_NULL(strstr(json, "make all"));
}

static void a_baseline_adds_the_change(void)
{
	AUTO(store) struct store *baseline = story_load(build_story, BETWEEN(NULL, "half"));
	AUTO(buffer) struct buffer out = { 0 };

	ASSERT_CONTAINS(add_build(&out, NULL, (struct html_options){ .baseline = baseline }),
			"[\"wall\",50,100,50,");
}

SUITE("html/data", TEST(a_table_has_its_columns_and_its_rows),
      TEST(outsiders_are_named_only_on_request), TEST(a_selected_process_keeps_its_name),
      TEST(hidden_arguments_are_in_no_table_of_either_recording), TEST(a_baseline_adds_the_change));
