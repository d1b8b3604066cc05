#include "tests/unit/analyzer/ingest/events.h"

#define EVENT "              ls-7 [002] 5.0: softirq_exit: vec=1\n"

static void the_tool_is_named_by_its_text(void)
{
	trace_expect_untimed(BYTES("# tracer: nop\n" EVENT), "value:ftrace text");
	trace_expect_untimed(BYTES("cpus=4\n" EVENT), "value:trace-cmd report text");
	trace_expect_untimed(BYTES("ls 7 [002] 5.0: irq:softirq_exit: vec=1\n"),
			     "value:perf script text");
	trace_expect_untimed(BYTES("<html>\n<script class=\"trace-data\">\n" EVENT),
			     "value:systrace page");
}

static void text_with_no_events_is_refused_with_the_reason(void)
{
	trace_expect_error(BYTES("Dear reader,\n"), "is not a trace that percept can read: line 1");
	trace_expect_error(BYTES("# tracer: nop\n# " EVENT), "is a trace with no events");
	trace_expect_error(BYTES("# tracer: function_graph\n 0) | f();\n"),
			   "the function_graph tracer's");
	trace_expect_error(BYTES("ls-7 [002] 123456: softirq_exit: vec=1\n"),
			   "counts time in clock ticks");
	trace_expect_error(BYTES("<html>\n<p>Hello</p>\n"), "is a web page with no ftrace text");
}

static void a_switchs_state_is_decoded_in_the_light_of_later_lines(void)
{
	struct slice trace =
		BYTES("ls-7 [000] 0.000000001: sched_switch: ls:7 [120] D ==> idle:0 [120]\n"
		      "idle-0 [000] 0.000000002: sched_switch: idle:0 [120] S ==> ls:7 [120]\n");
	AUTO(trace_text) struct trace_text text = trace_text_read(trace);

	ASSERT_CONTAINS(buffer_text(&text.timed), "prev_name:ls prev_priority:120 prev_state:S");
	ASSERT_CONTAINS(buffer_text(&text.untimed), "shifted by one bit");
}

static void lines_too_long_or_too_late_are_counted(void)
{
	AUTO(buffer) struct buffer trace = { 0 };

	for (int i = 0; i <= REORDER_EVENTS; i++)
		buffer_add_text(&trace, EVENT);
	buffer_printf(&trace, "%070000d\n", 0);
	buffer_add_text(&trace,
			"ls-7 [002] 4.0: softirq_exit: vec=1\nls-7 [002] 4.0: print: late\n");
	trace_expect_untimed(buffer_slice(&trace), "anomaly name:overlong_line count:1\n");
	trace_expect_untimed(buffer_slice(&trace), "anomaly name:out_of_order_line count:2\n");
	trace_expect_untimed(buffer_slice(&trace), "count name:softirq_exit count:2001\n");
}

SUITE("text_source", TEST(the_tool_is_named_by_its_text),
      TEST(text_with_no_events_is_refused_with_the_reason),
      TEST(a_switchs_state_is_decoded_in_the_light_of_later_lines),
      TEST(lines_too_long_or_too_late_are_counted));
