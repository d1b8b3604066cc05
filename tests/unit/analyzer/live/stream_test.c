#include <signal.h>

#include "analyzer/live/stream.h"
#include "tests/unit/analyzer/live/play.h"

static void a_frame_is_one_line_of_json(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(frame) struct frame frame = play_build(monitor);
	AUTO(capture) struct capture out = { 0 };

	stream_print_frame(capture_stream(&out), monitor, &frame);

	const char *json = capture_text(&out);

	ASSERT_TEXT(strchr(json, '\n'), "\n");
	ASSERT_CONTAINS(json,
			"{\"version\":1,\"ts\":1100,\"time_ns\":100,\"dur\":100,\"running\":0.6300,"
			"\"runnable\":0.2200,\"lost\":0,\"warnings\":[],");
	ASSERT_JSON(json, "/cpus", "[{'cpu':0,'busy':0.57},{'cpu':1,'busy':0.16}]");
	ASSERT_JSON(json, "/threads/0",
		    "{'tid':11,'pid':11,'thread':'cc "
		    "a.c','state':null,'running_ns':46,'runnable_ns':19,'max_delay_ns':10,'"
		    "switches':3}");
	ASSERT_JSON(json, "/functions/1",
		    "{'function':'compile','count':1,'total_ns':73,'max_ns':73,'histogram':[{'low_"
		    "ns':64,'high_ns':128,'count':1}]}");
	ASSERT_JSON(json, "/lifecycle/1/exit_code", "1");
	ASSERT_JSON(json, "/lifecycle/1/what", "absent");
}

static void a_later_frame_does_not_repeat_execs_and_exits(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(frame) struct frame first = play_build(monitor);
	AUTO(frame) struct frame second = play_next(monitor, 1100, NULL, 1200);
	AUTO(capture) struct capture out = { 0 };

	stream_print_frame(capture_stream(&out), monitor, &second);
	ASSERT_INT(second.lifecycle->rows.count, first.lifecycle->rows.count);
	ASSERT_JSON(capture_text(&out), "/lifecycle", "[]");
}

static void warnings_and_losses_are_in_the_frame(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(capture) struct capture out = { 0 };

	play(monitor, APP_STARTS);

	AUTO(frame)
	struct frame frame = play_next(monitor, 1000,
				       "{'type':'warning','text':'one'}\n"
				       "{'type':'warning','text':'two\\nlines'}\n"
				       "{'ts':1050,'type':'lost','count':4}\n",
				       1100);

	stream_print_frame(capture_stream(&out), monitor, &frame);
	ASSERT_JSON(capture_text(&out), "/warnings", "['one','two\\nlines']");
	ASSERT_JSON(capture_text(&out), "/lost", "4");
}

static void an_event_is_one_line_that_is_safe_for_a_terminal(void)
{
	const struct live_event killed = { .ts = 1500001000,
					   .dur = 2000000,
					   .kind = "exit",
					   .pid = 42,
					   .tid = 43,
					   .status = SIGKILL,
					   .name = "a\033b" };
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(capture) struct capture out = { 0 };

	play(monitor, APP_STARTS);
	stream_print_event(capture_stream(&out), FORMAT_TEXT, monitor, &killed);
	ASSERT_TEXT(capture_text(&out),
		    "    1.500000      43 exit   a\\x1bb: killed by SIGKILL after 2.00ms\n");
	stream_print_event(capture_stream(&out), FORMAT_JSON, monitor, &killed);
	ASSERT_JSON(capture_text(&out), "",
		    "{'time_ns':1500000000,'event':'exit','pid':42,'tid':43,'name':'a\\u001bb','"
		    "args':null,'result':null,"
		    "'exit_code':null,'exit_signal':9,'dur':2000000,'running_ns':null,'runnable_ns'"
		    ":null,'blocked_ns':null}");
}

SUITE("live/stream", TEST(a_frame_is_one_line_of_json),
      TEST(a_later_frame_does_not_repeat_execs_and_exits),
      TEST(warnings_and_losses_are_in_the_frame),
      TEST(an_event_is_one_line_that_is_safe_for_a_terminal));
