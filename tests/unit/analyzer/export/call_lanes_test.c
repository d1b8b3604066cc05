#include "analyzer/export/call_lanes.h"
#include "tests/unit/suite.h"

/* Writes the call's name and lane, with + if the lane is new. Its ending is "/" and its name. */
static void enter(struct call_lanes *lanes, struct buffer *out, uint32_t utid, char name,
		  int64_t ts, int64_t end_ts)
{
	struct open_call *call = call_lanes_enter(lanes, utid, ts, end_ts, out);

	buffer_printf(out, "%c%u%s ", name, call->lane, call->is_first_in_lane ? "+" : "");
	buffer_printf(&call->ending, "/%c ", name);
}

static void calls_that_nest_share_a_lane_and_end_from_the_inside_out(void)
{
	AUTO(call_lanes) struct call_lanes *lanes = call_lanes_new(2);
	AUTO(buffer) struct buffer out = { 0 };

	enter(lanes, &out, 1, 'f', 0, 10);
	enter(lanes, &out, 1, 'g', 5, 10);
	enter(lanes, &out, 1, 'h', 10, 20);
	call_lanes_finish(lanes, &out);
	ASSERT_TEXT(out.data, "f0+ g0 /g /f h0 /h ");
}

static void a_call_that_outlives_another_of_its_thread_takes_the_next_lane(void)
{
	AUTO(call_lanes) struct call_lanes *lanes = call_lanes_new(3);
	AUTO(buffer) struct buffer out = { 0 };

	enter(lanes, &out, 1, 'f', 0, 10);
	enter(lanes, &out, 2, 'x', 4, 50);
	enter(lanes, &out, 1, 's', 5, 30);
	enter(lanes, &out, 1, 'g', 15, 20);
	enter(lanes, &out, 1, 't', 16, 25);
	call_lanes_finish(lanes, &out);
	ASSERT_TEXT(out.data, "f0+ x0+ s1+ /f g0 t1 /t /g /s /x ");
}

SUITE("call_lanes", TEST(calls_that_nest_share_a_lane_and_end_from_the_inside_out),
      TEST(a_call_that_outlives_another_of_its_thread_takes_the_next_lane));
