#include "analyzer/ingest/text/systrace_json.h"

#include "tests/unit/analyzer/ingest/events.h"

static void expect_text(const char *file, const char *expected)
{
	struct systrace_json json = { 0 };
	struct slice in = slice_of(file);
	char text[64] = "";

	for (size_t size = 0; in.size;)
		size += systrace_json_read(&json, &in, text + size, sizeof(text) - 1 - size);
	ASSERT_TEXT(text, expected);
}

static void a_json_trace_is_told_from_json_lines(void)
{
	CU_ASSERT(systrace_json_detect(
		slice_of(" {\n \"otherData\": {\"type\":1}, \"traceEvents\" : [")));
	CU_ASSERT_FALSE(systrace_json_detect(slice_of("{\"type\":\"mark\",\"traceEvents\":1}")));
	CU_ASSERT_FALSE(
		systrace_json_detect(slice_of("{\"text\":\"traceEvents\"}\n{\"traceEvents\":1}")));
	CU_ASSERT_FALSE(systrace_json_detect(slice_of("{a}-7 [000] 1.0: \"traceEvents\":")));
}

static void only_the_outermost_key_counts(void)
{
	expect_text("{\"a\":{\"systemTraceEvents\":\"no\"},\"b\":\"\\\"}\\\\\","
		    "\"systemTraceEvents\" : \"yes\",\"c\":\"no\"}",
		    "yes");
	expect_text("{\"systemTraceEvents\":[\"no\"],\"c\":\"no\"}", "");
}

static void escapes_become_utf8(void)
{
	expect_text(
		"{\"systemTraceEvents\":\"a\\n\\\"\\\\n\\/\\u003c\\u00e9\\u20AC\\ud83d\\ude00\"}",
		"a\n\"\\n/<é€😀");
	expect_text("{\"systemTraceEvents\":\"\\ud83d!\\q\\u12\"}", "\xef\xbf\xbd!\\q\\u12");
}

static void the_format_is_named(void)
{
	trace_expect_untimed(BYTES("{\"systemTraceEvents\":\"a-1 [000] 1.000001: cpu_idle: state=1 "
				   "cpu_id=0\\n\"}"),
			     "value:systrace JSON");
}

SUITE("text_systrace_json", TEST(a_json_trace_is_told_from_json_lines),
      TEST(only_the_outermost_key_counts), TEST(escapes_become_utf8), TEST(the_format_is_named));
