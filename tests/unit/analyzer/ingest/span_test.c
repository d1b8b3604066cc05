#include "analyzer/ingest/span.h"
#include "tests/unit/analyzer/ingest/events.h"

static void expect(struct slice line, const char *expected)
{
	struct event event = { .tid = 7 };

	span_or_mark(line, &event);
	ASSERT_EVENT(&event, expected);
}

static void atrace_lines_begin_and_end_spans(void)
{
	expect(BYTES("B|12|draw|fast\n\0"),
	       "call_enter function:draw|fast span:true tail_call:false");
	expect(BYTES("E|12|draw"), "call_exit span:true rejected:false");
	expect(BYTES("E\n"), "call_exit span:true rejected:false");
}

static void any_other_line_is_a_mark(void)
{
	expect(BYTES("B|12"), "mark target_tid:7 text:B|12");
	expect(BYTES("B|x|draw"), "mark target_tid:7 text:B|x|draw");
	expect(BYTES("C|12|frames|3\n"), "mark target_tid:7 text:C|12|frames|3");
}

SUITE("span", TEST(atrace_lines_begin_and_end_spans), TEST(any_other_line_is_a_mark));
