#include "analyzer/export/export.h"
#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

static void each_state_is_a_leaf_under_the_process_and_its_ancestors(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);
	AUTO(capture) struct capture out = { 0 };
	struct error err;

	ASSERT_INT(export_folded(store, capture_stream(&out), &err), 0);
	ASSERT_TEXT(capture_text(&out), "make;blocked;task 80\n"
					"make;cc;blocked;disk 20\n"
					"make;cc;queued 19\n"
					"make;cc;running 46\n"
					"make;queued 3\n"
					"make;running 17\n");
}

static void a_name_cannot_add_a_frame_or_a_line(void)
{
	AUTO(store)
	struct store *store = story_load("{'ts':0,'type':'switch','next_tid':10,'next_name':'a;"
					 "b\\nc'}\n{'ts':9,'type':'other'}\n",
					 NULL);
	AUTO(capture) struct capture out = { 0 };
	struct error err;

	ASSERT_INT(export_folded(store, capture_stream(&out), &err), 0);
	ASSERT_TEXT(capture_text(&out), "a:b\\nc;running 9\n");
}

SUITE("folded", TEST(each_state_is_a_leaf_under_the_process_and_its_ancestors),
      TEST(a_name_cannot_add_a_frame_or_a_line));
