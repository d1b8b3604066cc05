#include "analyzer/ingest/text/systrace.h"

#include "analyzer/ingest/text/pattern.h"
#include "tests/unit/common/bytes.h"

static void expect_kept(const char *page, const char *expected)
{
	enum systrace_place place = SYSTRACE_OUTSIDE;
	AUTO(buffer) struct buffer kept = { 0 };

	for (struct slice rest = slice_of(page); rest.size;) {
		struct slice line = slice_cut_line(&rest);

		if (systrace_filter(&place, &line))
			buffer_printf(&kept, "%.*s|", (int)line.size, line.data);
	}
	ASSERT_TEXT(buffer_text(&kept), expected);
}

static void a_page_is_known_by_its_first_tag(void)
{
	CU_ASSERT(systrace_begins(slice_of(" <!DOCTYPE html>")));
	CU_ASSERT_FALSE(systrace_begins(slice_of("<idle>-0")));
}

static void only_blocks_of_ftrace_text_are_kept(void)
{
	expect_kept("<script>\n# viewer\n</script>\n"
		    "<script class=\"trace-data\">\n{\"json\": 1}\n</script>\n"
		    "<script class=\"trace-data\">\n\n# tracer: nop\nevent\n  </script>\n"
		    "between\n"
		    "<script class=\"trace-data\">a-1 [000] 1.0: e:</script>\nafter\n",
		    "# tracer: nop|event|  |a-1 [000] 1.0: e:|");
	expect_kept("var linuxPerfData = \"\\\n# tracer: nop\nlast\\n\";\nafter\n",
		    "# tracer: nop|last|");
}

SUITE("text_systrace", TEST(a_page_is_known_by_its_first_tag),
      TEST(only_blocks_of_ftrace_text_are_kept));
