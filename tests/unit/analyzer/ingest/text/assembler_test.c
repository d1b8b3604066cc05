#include "tests/unit/analyzer/ingest/events.h"

/* The columns of an event on CPU 2, at 1 ns. */
#define LS "              ls-7 [002] 0.000000001: "

static void free_text_goes_on_until_the_next_event(void)
{
	trace_expect_events(BYTES(LS "tracing_mark_write: one\ntwo\n" LS "bprint: three\nfour\n"),
			    "1@2 mark target_tid:7 text:one\\u000atwo\n1@2 other\n");
}

static void a_damaged_line_does_not_vanish_into_a_mark(void)
{
	struct slice trace =
		BYTES(LS "tracing_mark_write: one\n0001: sched_waking: comm=a pid=9\n");

	trace_expect_events(trace, "1@2 mark target_tid:7 text:one\n");
	trace_expect_untimed(trace, "1 line could not be read and was left out: line 2");
}

static void stacks_take_their_frames_from_the_lines_below(void)
{
	trace_expect_events(BYTES(LS "<stack trace>\n => schedule\n => 0x1234\n => pipe_read\n" LS
				     "kernel_stack: size=2\n"),
			    "1@2 stack functions:[schedule pipe_read]\n1@2 other\n");
	trace_expect_events(BYTES("ls 7 [002] 0.000000001: irq:softirq_exit: vec=1\n"
				  "\tffffffff81a00010 schedule+0x10 ([kernel.kallsyms])\n\n"),
			    "1@2 softirq_exit vector:1\n1@2 stack functions:[schedule]\n");
}

static void a_name_may_hold_a_newline_in_the_body_or_in_the_columns(void)
{
	AUTO(trace_text)
	struct trace_text trace = trace_text_read(
		BYTES(LS "sched_waking: comm=two\nlines pid=9 prio=120 target_cpu=001\n"
			 "       two\nlines-9 [001] 0.000000002: softirq_exit: vec=1\n"));

	ASSERT_TEXT(buffer_text(&trace.timed), "1@2 waking target_tid:9 target_cpu:1 "
					       "name:two\\u000alines\n2@1 softirq_exit vector:1\n");
	ASSERT_TEXT(buffer_text(&trace.untimed),
		    "fact key:format value:ftrace text\ncount name:sched_waking count:1\ncount "
		    "name:softirq_exit count:1\n");
}

static void a_switch_that_cannot_be_read_is_a_lost_event(void)
{
	struct slice trace =
		BYTES(LS "sched_switch: prev_comm=l\nrubbish\n" LS "softirq_exit: vec=1\n");

	trace_expect_events(trace, "1@2 lost count:1\n1@2 softirq_exit vector:1\n");
	trace_expect_untimed(trace, "anomaly name:unreadable_line count:2");
}

static void percepts_own_markers_become_their_events(void)
{
	trace_expect_events(BYTES(LS "tracing_mark_write: percept: start\n" LS
				     "tracing_mark_write: percept: self\n" LS
				     "tracing_mark_write: percept: mark 9 1/2 ha\n" LS
				     "tracing_mark_write: percept: mark 9 2/2 lf|%41\n" LS
				     "tracing_mark_write: percept: stop\n"),
			    "1@2 start\n1@2 scope pid:7 role:self\n1@2 other\n1@2 mark "
			    "target_tid:9 text:half data:A\n1@2 stop\n");
}

static void perfs_own_records_tell_only_of_losses(void)
{
	trace_expect_events(BYTES("ls 7 [002] 0.000000001: PERF_RECORD_LOST lost 12\n"
				  "ls 7 [002] 0.000000002: PERF_RECORD_SWITCH OUT\n"
				  "ls 7 [002] 0.000000003: irq:softirq_exit: vec=1\n"),
			    "3@2 lost count:12\n3@2 softirq_exit vector:1\n");
}

SUITE("text_assembler", TEST(free_text_goes_on_until_the_next_event),
      TEST(a_damaged_line_does_not_vanish_into_a_mark),
      TEST(stacks_take_their_frames_from_the_lines_below),
      TEST(a_name_may_hold_a_newline_in_the_body_or_in_the_columns),
      TEST(a_switch_that_cannot_be_read_is_a_lost_event),
      TEST(percepts_own_markers_become_their_events), TEST(perfs_own_records_tell_only_of_losses));
