#include "analyzer/ingest/jsonl/source.h"
#include "tests/unit/analyzer/ingest/events.h"

#define EXIT "{\"type\":\"exit\"}\n"

static void json_is_told_from_a_task_named_with_a_bracket(void)
{
	CU_ASSERT(jsonl_source_detect(BYTES("# a story\n\n// more\n  { \"type\"")));
	CU_ASSERT(jsonl_source_detect(BYTES("[\r\n")));
	CU_ASSERT_FALSE(jsonl_source_detect(BYTES("  {pool}-7 [000] 1.0: e:")));
	CU_ASSERT_FALSE(jsonl_source_detect(BYTES("# tracer: nop\n{}-7 [000] 1.0: e:")));
}

static void other_json_is_refused_with_a_remedy(void)
{
	trace_expect_error(BYTES("{\"traceEvents\":[]}"), "this is a Chrome trace");
	trace_expect_error(BYTES("[{\"type\":\"exit\"}]"), "jq -c '.[]' FILE");
	trace_expect_error(BYTES("{\n\"type\":\"exit\"\n}"), "jq -c . FILE");
	trace_expect_error(BYTES(EXIT "{\"type\":\"ex"), "input: line 2: not a whole JSON object");
	trace_expect_error(BYTES("{type:1}"), "not JSON");
	trace_expect_error(BYTES("{\"name\":\"é\",\"type\":\"exit\",}"), "not JSON");
	trace_expect_error(BYTES("{\"v\":2,\"type\":\"exit\"}"), "unknown version 2");
	trace_expect_error(BYTES("{}"), "it has no \"type\"");
	trace_expect_error(BYTES("{\"type\":\"nap\"}"), "unknown type \"nap\"");
	trace_expect_error(BYTES("{\"type\":\"session_start\"}"), "input has no events");
}

static void expect_untimed(struct slice lines, const char *expected)
{
	AUTO(trace_text) struct trace_text trace = trace_text_read(lines);

	ASSERT_TEXT(buffer_text(&trace.untimed), expected);
}

static void counts_and_the_format_are_added_only_if_the_file_lacks_them(void)
{
	expect_untimed(BYTES(EXIT EXIT),
		       "fact key:format value:JSON Lines\ncount name:sched_process_exit count:2\n");
	expect_untimed(BYTES(EXIT "{\"type\":\"fact\",\"key\":\"format\",\"value\":\"ours\"}\n"
				  "{\"type\":\"count\",\"name\":\"print\"}\n"),
		       "fact key:format value:ours\ncount name:print count:1\n");
}

static void an_export_with_no_end_gets_a_warning(void)
{
	trace_expect_untimed(BYTES("{\"type\":\"session_start\"}\n" EXIT),
			     "has no session_end line");
}

SUITE("jsonl_source", TEST(json_is_told_from_a_task_named_with_a_bracket),
      TEST(other_json_is_refused_with_a_remedy),
      TEST(counts_and_the_format_are_added_only_if_the_file_lacks_them),
      TEST(an_export_with_no_end_gets_a_warning));
