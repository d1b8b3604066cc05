#include <inttypes.h>

#include "analyzer/export/export.h"
#include "analyzer/export/protobuf.h"
#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

/* These paths of field numbers are from tests/cli/perfetto.proto. */
#define SWITCH "1.1.2.4."
#define WAKING "1.1.2.20."
#define TRACK_EVENT "1.11."

/* Appends every value at `path`. NOLINTNEXTLINE(misc-no-recursion): the path bounds the depth. */
static void add_values(struct buffer *out, struct slice in, const char *path)
{
	char *rest;
	uint64_t wanted = strtoul(path, &rest, 10);

	for (struct protobuf_field field; protobuf_next(&in, &field);) {
		if (field.number != wanted)
			continue;
		if (*rest)
			add_values(out, field.bytes, rest + 1);
		else if (field.bytes.data)
			buffer_printf(out, "%s%.*s", out->size ? "," : "", (int)field.bytes.size,
				      field.bytes.data);
		else
			buffer_printf(out, "%s%" PRIu64, out->size ? "," : "", field.integer);
	}
	ASSERT_INT(in.size, 0);
}

static void assert_field(const char *story, const struct focus_request *request, const char *path,
			 const char *expected)
{
	AUTO(store) struct store *store = story_load(story, request);
	AUTO(capture) struct capture out = { 0 };
	AUTO(buffer) struct buffer values = { 0 };
	struct error err;

	ASSERT_INT(export_perfetto(store, capture_stream(&out), &err), 0);

	const char *bytes = capture_text(&out);

	add_values(&values, (struct slice){ bytes, out.size }, path);
	ASSERT_TEXT(buffer_text(&values), expected);
}

/* CPU 0 has the first seven switches, and CPU 1 the last two. */
static void switches_have_the_kernels_state_bits(void)
{
	assert_field(build_story, NULL, SWITCH "2", "0,10,11,20,11,0,10,0,11");
	assert_field(build_story, NULL, SWITCH "4", "0,1,256,1,2,0,0,0,32");
	assert_field(build_story, NULL, SWITCH "6", "10,11,20,11,0,10,0,11,0");
	assert_field(build_story, NULL, SWITCH "7", "120,120,100,120,120,120,120,120,120");
}

static void a_birth_is_a_new_task_and_a_wakeup(void)
{
	assert_field(build_story, NULL, "1.1.2.235.1", "11");
	assert_field(build_story, NULL, WAKING "2", "11,20,11,10");
}

static void outside_a_selection_the_cpu_looks_idle(void)
{
	assert_field(build_story, SELECTING("cc"), SWITCH "6", "11,0,11,0,11,0");
}

static void processes_have_their_parents_and_command_lines(void)
{
	assert_field(build_story, NULL, "1.2.1.3", "make all,hog,cc a.c");
	assert_field(build_story, NULL, "1.2.1.2", "10");
}

static void calls_begin_and_end_and_a_mark_is_an_instant(void)
{
	assert_field(build_story, NULL, TRACK_EVENT "23", "compile,load,half");
	assert_field(build_story, NULL, TRACK_EVENT "9", "1,2,1,2,3");
}

static void a_span_that_outlives_its_call_has_a_track_under_the_threads(void)
{
	const char *story = "{'ts':0,'type':'switch','next_tid':10}\n"
			    "{'ts':1,'type':'call_enter','function':'f','stack_pointer':9}\n"
			    "{'ts':2,'type':'call_enter','function':'s','span':true}\n"
			    "{'ts':3,'type':'call_exit','function':'f','stack_pointer':9}\n"
			    "{'ts':9,'type':'call_exit','function':'s','span':true}\n";

	assert_field(story, NULL, TRACK_EVENT "11", "1,1,2199023255553,2199023255553");
	assert_field(story, NULL, "1.60.1", "1,2199023255553");
	assert_field(story, NULL, "1.60.5", "1");
}

static void a_gap_has_a_track_so_that_it_is_not_taken_for_idle(void)
{
	assert_field("{'ts':0,'type':'switch','next_tid':10}\n"
		     "{'ts':40,'type':'lost','count':3}\n"
		     "{'type':'switch','prev_tid':10,'next_tid':0}\n",
		     NULL, "1.60.2", "CPU 0: unknown, not idle");
}

static void an_old_kernel_is_named_as_one_with_the_bits_that_are_written(void)
{
	assert_field("{'type':'fact','key':'kernel','value':'4.9.0'}\n{'type':'start'}", NULL,
		     "1.45.1.3", "4.14.0-converted");
	assert_field("{'type':'fact','key':'kernel','value':'6.1.0'}\n{'type':'start'}", NULL,
		     "1.45.1.3", "6.1.0");
}

/* 500 threads run once each, and their 1,000 switches take several bundles. */
static void no_switch_is_lost_between_bundles(void)
{
	AUTO(buffer) struct buffer lines = { 0 }, expected = { 0 };

	for (int tid = 1; tid <= 500; tid++) {
		buffer_printf(&lines,
			      "{'ts':%d,'type':'switch','next_tid':%d}\n{'ts':'+1ns','type':'"
			      "switch','next_tid':0}\n",
			      2 * tid, tid);
		buffer_printf(&expected, "%s%d,0", tid > 1 ? "," : "", tid);
	}
	assert_field(lines.data, NULL, SWITCH "6", expected.data);
}

SUITE("perfetto", TEST(switches_have_the_kernels_state_bits),
      TEST(a_birth_is_a_new_task_and_a_wakeup), TEST(outside_a_selection_the_cpu_looks_idle),
      TEST(processes_have_their_parents_and_command_lines),
      TEST(calls_begin_and_end_and_a_mark_is_an_instant),
      TEST(a_span_that_outlives_its_call_has_a_track_under_the_threads),
      TEST(a_gap_has_a_track_so_that_it_is_not_taken_for_idle),
      TEST(an_old_kernel_is_named_as_one_with_the_bits_that_are_written),
      TEST(no_switch_is_lost_between_bundles));
