#include <json-c/json.h>

#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/html/page_json.h"
#include "tests/unit/analyzer/stories.h"

static const char *add_data(struct buffer *out, const char *story)
{
	AUTO(store) struct store *store = story_load(story, NULL);

	page_json_add(out, store, (struct html_options){ 0 });
	return buffer_text(out);
}

/*
 * A code is the state (1 running, 2 queued, 4 asleep), 16 for a task's wake-up, 128 if an edge of
 * the recording cuts it, 256 if a wake-up began it, and 512 (CPU + 1).
 */
static void a_threads_lane_has_its_start_and_each_stretch(void)
{
	AUTO(buffer) struct buffer out = { 0 };
	const char *json = add_data(&out, build_story);

	ASSERT_JSON(json, "/grain_ns", "0");
	ASSERT_JSON(json, "/lanes/1", "[0,10,641,0,80,532,3,3,786,3,7,641,0]");
	ASSERT_JSON(json, "/lanes/2", "absent");
	ASSERT_JSON(json, "/lanes/3/0", "5");
}

static void a_cpus_lane_has_outside_work_as_queued_and_idle_time_as_asleep(void)
{
	AUTO(buffer) struct buffer out = { 0 };
	const char *json = add_data(&out, build_story);

	ASSERT_JSON(json, "/cpu_lanes/0",
		    "[0,10,513,1,20,513,3,10,514,2,10,513,3,43,516,0,7,513,1]");
	ASSERT_JSON(json, "/cpu_lanes/1", "[0,74,1028,0,16,1025,3,10,1028,0]");
}

/* Each is a bucket, a power of two, wake-ups and preemptions. A bucket is 1 ns here. */
static void delays_are_counted_where_they_begin(void)
{
	AUTO(buffer) struct buffer out = { 0 };

	ASSERT_JSON(add_data(&out, build_story), "/delays",
		    "[[5,2,1,0],[30,3,0,1],[70,2,1,0],[90,1,1,0]]");
}

/*
 * The thread runs for 3 ns and queues for 5 ns, 110,000 times, and then runs for 1,000 ns. With its
 * CPU's, that is 440,002 stretches, and a page has room for 400,000.
 */
static void short_stretches_are_blended_and_lose_no_time(void)
{
	AUTO(buffer) struct buffer lines = { 0 }, out = { 0 };
	int64_t running_ns = 0, runnable_ns = 0, whole_ns = 0, blends = 0, last_ns = 0;

	buffer_add_text(&lines, "{'ts':0,'type':'switch','next_tid':10}\n");
	for (int i = 0; i < 110000; i++)
		buffer_add_text(&lines,
				"{'ts':'+3ns','type':'switch','prev_state':'R','next_tid':0}\n"
				"{'ts':'+5ns','type':'switch','next_tid':10}\n");
	buffer_add_text(&lines, "{'ts':'+1000ns','type':'other'}\n");

	struct json_object *root = json_tokener_parse(add_data(&out, lines.data)), *lane = NULL;

	CU_ASSERT_FATAL(json_pointer_get(root, "/lanes/1", &lane) == 0);
	for (size_t at = 1; at < json_object_array_length(lane); at += last_ns < 0 ? 5 : 3) {
		int64_t second = json_object_get_int64(json_object_array_get_idx(lane, at + 1));

		last_ns = json_object_get_int64(json_object_array_get_idx(lane, at));
		whole_ns += llabs(last_ns);
		blends += last_ns < 0;
		if (last_ns < 0) {
			running_ns += second;
			runnable_ns +=
				json_object_get_int64(json_object_array_get_idx(lane, at + 2));
		} else {
			*((second & 15) == 1 ? &running_ns : &runnable_ns) += last_ns;
		}
	}
	json_object_put(root);
	CU_ASSERT(blends > 0 && blends <= 400000 / 4);
	ASSERT_INT(running_ns, 331000);
	ASSERT_INT(runnable_ns, 550000);
	ASSERT_INT(whole_ns, 881000);
	ASSERT_INT(last_ns, 1000);
}

SUITE("lanes", TEST(a_threads_lane_has_its_start_and_each_stretch),
      TEST(a_cpus_lane_has_outside_work_as_queued_and_idle_time_as_asleep),
      TEST(delays_are_counted_where_they_begin),
      TEST(short_stretches_are_blended_and_lose_no_time));
