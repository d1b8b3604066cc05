#include "analyzer/export/export.h"
#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

static const char *export(struct capture *out, const char *story,
			  const struct focus_request *request)
{
	AUTO(store) struct store *store = story_load(story, request);
	struct error err;

	ASSERT_INT(export_chrome(store, capture_stream(out), &err), 0);
	return capture_text(out);
}

/*
 * With cc alone, the events are 2 names, 7 pairs for stretches, the name of its calls' track, 2
 * pairs for calls, and a mark.
 */
static void stretches_are_in_microseconds_with_their_cpu_or_their_cause(void)
{
	AUTO(capture) struct capture out = { 0 };
	const char *json = export(&out, build_story, SELECTING("cc"));

	ASSERT_JSON(json, "/traceEvents/0",
		    "{'ph':'M','name':'process_name','pid':11,'tid':11,'args':{'name':'cc a.c'}}");
	ASSERT_JSON(json, "/traceEvents/10",
		    "{'ph':'B','ts':1.050,'dur':0.020,'name':'D','pid':11,'tid':11,'cat':'state',"
		    "'args':{'wake_source':'disk'}}");
	ASSERT_JSON(json, "/traceEvents/15",
		    "{'ph':'E','ts':1.090,'name':'Running','pid':11,'tid':11,'cat':'state',"
		    "'args':{'cpu':1}}");
	ASSERT_JSON(json, "/traceEvents/22", "absent");
}

static void calls_nest_on_a_track_of_their_own_and_a_mark_is_global(void)
{
	AUTO(capture) struct capture out = { 0 };
	const char *json = export(&out, build_story, SELECTING("cc"));

	ASSERT_JSON(json, "/traceEvents/16/args/name", "'cc 11: calls'");
	ASSERT_JSON(json, "/traceEvents/17",
		    "{'ph':'B','ts':1.012,'dur':0.073,'name':'compile','pid':11,'tid':1000000011,"
		    "'cat':'call','args':"
		    "{'args':'7','result':'-1','running_ns':39,'runnable_ns':14,'blocked_ns':20,'"
		    "blocked_on':'disk'}}");
	ASSERT_JSON(json, "/traceEvents/18/ts", "1.045");
	ASSERT_JSON(json, "/traceEvents/19/ts", "1.080");
	ASSERT_JSON(json, "/traceEvents/20/ts", "1.085");
	ASSERT_JSON(json, "/traceEvents/21",
		    "{'ph':'i','ts':1.050,'s':'g','name':'half','pid':11,'tid':11,'cat':'mark',"
		    "'args':{}}");
}

static void a_trace_with_no_thread_has_no_event(void)
{
	AUTO(capture) struct capture out = { 0 };

	ASSERT_JSON(export(&out, "{'type':'start'}", NULL), "/traceEvents", "[]");
}

static void a_wait_names_its_waker(void)
{
	AUTO(capture) struct capture out = { 0 };

	ASSERT_CONTAINS(export(&out, build_story, NULL),
			"\"args\":{\"wake_source\":\"task\",\"waker_tid\":11}");
}

/* After 2 names come pairs for the thread's 2,000 stretches, each of 1 us. */
static void an_output_that_is_written_in_parts_is_whole(void)
{
	AUTO(buffer) struct buffer lines = { 0 };
	AUTO(capture) struct capture out = { 0 };

	for (int i = 0; i < 1000; i++)
		buffer_printf(&lines,
			      "{'ts':%d,'type':'switch','next_tid':10}\n{'ts':'+1us','type':'"
			      "switch','prev_state':'R','next_tid':0}\n",
			      2000 * i);
	buffer_add_text(&lines, "{'ts':'+1us','type':'other'}\n");

	const char *json = export(&out, lines.data, NULL);

	ASSERT_JSON(json, "/traceEvents/4001/ts", "2000.000");
	ASSERT_JSON(json, "/traceEvents/4002", "absent");
}

SUITE("chrome", TEST(stretches_are_in_microseconds_with_their_cpu_or_their_cause),
      TEST(calls_nest_on_a_track_of_their_own_and_a_mark_is_global),
      TEST(a_trace_with_no_thread_has_no_event), TEST(a_wait_names_its_waker),
      TEST(an_output_that_is_written_in_parts_is_whole));
