/* The rows of markers, as stories whose answers were worked out on paper. */
#include "tests/unit/analyzer/model/lines.h"

static void only_marks_within_the_recording_are_kept(void)
{
	STORY(FACT("await_start", "1"), SWITCH(0, 0, "R", 1), LINE(1, "mark", ",'text':'early'"),
	      LINE(2, "start", ""), LINE(3, "start", ""),
	      LINE(4, "mark", ",'text':'here','data':'ab','target_tid':1"), END(9),
	      LINE(10, "mark", ",'text':'late'"));

	ASSERT_ROWS(store, "SELECT ts, kind, text, data FROM marker",
		    "2|start|-|- 4|user|here|ab 9|stop|-|-");
	ASSERT_ROWS(store, "SELECT utid FROM marker WHERE ts = 4", "1");
}

SUITE("load_markers", TEST(only_marks_within_the_recording_are_kept));
