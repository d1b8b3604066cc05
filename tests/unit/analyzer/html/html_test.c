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

static void each_module_is_in_the_import_map_under_its_path(void)
{
	AUTO(capture) struct capture out = { 0 };
	const char *page = write_page(&out, build_story), *start = strstr(page, "{\"imports\"");

	ASSERT_INT(count(page, "/* STYLE */") + count(page, "/* DATA */") +
			   count(page, "/* MODULES */"),
		   0);
	CU_ASSERT_FATAL(start != NULL);

	AUTO(mem) char *map = mem_printf("%.*s", (int)(strstr(start, "</script>") - start), start);

	ASSERT_JSON(map, "/imports/page~1nothing.js", "absent");
	ASSERT_CONTAINS(map,
			"\n\"page/model/data.js\":\"data:text/javascript;charset=utf-8,// The");
	/* In a URL, one would end the module and the other would be dropped. */
	ASSERT_INT(count(map, "#") + count(map, "\\u000a"), 0);
	ASSERT_CONTAINS(map, "%0Aredraw();%0A");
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

SUITE("html", TEST(each_module_is_in_the_import_map_under_its_path),
      TEST(a_name_cannot_end_the_script));
