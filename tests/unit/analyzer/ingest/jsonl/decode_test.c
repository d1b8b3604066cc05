#include "tests/unit/analyzer/ingest/events.h"

/* In these lines ' stands for ". */
static void check(void (*expect)(struct slice, const char *), const char *lines,
		  const char *expected)
{
	AUTO(mem) char *json = mem_string(lines);

	for (char *at = json; (at = strchr(at, '\''));)
		*at = '"';
	expect(slice_of(json), expected);
}

static void expect_error(const char *lines, const char *part)
{
	check(trace_expect_error, lines, part);
}

static void what_a_line_leaves_out_follows_from_the_lines_before(void)
{
	check(trace_expect_events,
	      "{'type':'switch','ts':'1ms','next_tid':7}\n"
	      "{'type':'exit','ts':'+2us','name':null,'unused':null}\n"
	      "{'type':'switch','ts':'+5','next_tid':0}\n"
	      "{'type':'cpu_idle','cpu':3,'state':1}\n",
	      "1000000@0 switch prev_tid:0 prev_priority:120 prev_state:R next_tid:7 "
	      "next_priority:120\n"
	      "1002000@0 exit target_tid:7\n"
	      "1002005@0 switch prev_tid:7 prev_priority:120 prev_state:S next_tid:0 "
	      "next_priority:120\n"
	      "1002005@3 cpu_idle target_cpu:3 state:1\n");
}

static void numbers_survive_other_tools_rewriting(void)
{
	check(trace_expect_events, "{'type':'waking','ts':1e3,'cpu':2.0,'target_tid':'9'}",
	      "1000@2 waking target_tid:9\n");
	check(trace_expect_untimed, "{'type':'fact','key':'lost_events','value':5}", "value:5\n");
}

static void a_bad_value_is_shown_with_what_it_must_be(void)
{
	expect_error("{'type':'waking'}", "a \"waking\" needs \"target_tid\"");
	expect_error("{'type':'waking','target_tid':1.5}",
		     "is 1.5, but must be a whole number from 0");
	expect_error("{'type':'start','cpu':8192}", "from 0 to 8191");
	expect_error("{'type':'start','context':'nmi'}", "one of unknown, task, softirq, hardirq");
	expect_error("{'type':'exit_call','whole_process':2}", "must be true or false");
	expect_error("{'type':'mark','text':[]}", "must be a string");
	expect_error("{'type':'mark','text_hex':'abc'}", "must be pairs of hexadecimal digits");
	expect_error("{'type':'stack','functions':'f'}", "must be an array of strings");
	expect_error("{'type':'stack','functions':[true]}", "must be an array of strings");
	expect_error("{'type':'switch','next_tid':null}", "cannot be null");
	expect_error("{'type':'lost','counts':1}", "no field \"counts\"; Its fields are v, seq, "
						   "type, ts, cpu, tid, pid, context, count.");
}

static void time_needs_a_unit_and_never_goes_back(void)
{
	expect_error("{'type':'start','ts':'1.5'}", "must be whole nanoseconds");
	expect_error("{'type':'start','ts':-1}", "must be whole nanoseconds");
	expect_error("{'type':'start','ts':9}\n{'type':'stop','ts':8}",
		     "line 2: time goes back, from 9 to 8");
}

SUITE("jsonl_decode", TEST(what_a_line_leaves_out_follows_from_the_lines_before),
      TEST(numbers_survive_other_tools_rewriting), TEST(a_bad_value_is_shown_with_what_it_must_be),
      TEST(time_needs_a_unit_and_never_goes_back));
