#include "analyzer/html/html.h"
#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

static const char *write_page(struct capture *out, const char *story)
{
	AUTO(store) struct store *store = story_load(story, NULL);
	struct error err;

	ASSERT_INT(html_write(store, &(struct html_options){ 0 }, capture_stream(out), &err), 0);
	return capture_text(out);
}

static int count(const char *text, const char *part)
{
	int found = 0;

	for (; (text = strstr(text, part)); text++)
		found++;
	return found;
}

static void the_modules_become_one_script_that_ends_with_main(void)
{
	AUTO(capture) struct capture out = { 0 };
	const char *page = write_page(&out, build_story);

	ASSERT_INT(count(page, "\nimport ") + count(page, "\nexport "), 0);
	ASSERT_INT(count(page, "/* STYLE */") + count(page, "/* DATA */") +
			   count(page, "/* SCRIPT */"),
		   0);
	ASSERT_INT(count(page, "\nfunction rowsOf("), 1);
	ASSERT_CONTAINS(page, "\nredraw();\n</script>");
}

static void a_name_cannot_end_the_script(void)
{
	AUTO(capture) struct capture plain = { 0 }, hostile = { 0 };

	write_page(&hostile, "{'ts':0,'type':'switch','next_tid':10,'next_name':'</"
			     "script>boo'}\n{'ts':9,'type':'other'}\n");
	ASSERT_CONTAINS(capture_text(&hostile), "boo");
	ASSERT_INT(count(capture_text(&hostile), "</script"),
		   count(write_page(&plain, build_story), "</script"));
}

SUITE("html", TEST(the_modules_become_one_script_that_ends_with_main),
      TEST(a_name_cannot_end_the_script));
