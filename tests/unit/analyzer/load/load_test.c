#include "analyzer/load/load.h"

#include "analyzer/timeline/context.h"
#include "analyzer/timeline/walk.h"
#include "common/base/mem.h"
#include "tests/unit/analyzer/model/lines.h"
#include "tests/unit/analyzer/store/scratch.h"

#define WAIT_FOR(interrupt)                                      \
	SWITCH(0, 0, "R", 1)                                     \
	LINE(1, "call_enter", ",'function':'f'")                 \
	SWITCH(5, 0, "S", 2)                                     \
	IN("hardirq", 9, "irq_enter", ",'name':'" interrupt "'") \
	IN("hardirq", 9, "waking", ",'target_tid':1") END(20)

static void keep_wait(void *wait, const struct step *batch, size_t size)
{
	EACH_STEP(step, batch, size) {
		if (state_is_blocked(step->to.state))
			*(struct change *)wait = step->to;
	}
}

static void a_second_recording_has_ids_of_its_own(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	AUTO(mem) char *name = NULL;
	struct change wait = { 0 };
	struct error error;

	story_add(store, WAIT_FOR("nvidia"));
	story_add(store, WAIT_FOR("amdgpu"));
	ASSERT_ROWS(store, "SELECT recording_id, utid, upid, tid FROM thread",
		    "1|1|1|1 1|2|2|2 2|3|3|1 2|4|4|2");
	ASSERT_ROWS(store, "SELECT recording_id, id, utid FROM _call", "1|1|1 2|2|3");
	ASSERT_INT(walk_all(store, (struct window){ 2, 0, 20, 0, 20, 3, 5, 1, NULL }, keep_wait,
			    &wait, &error),
		   0);
	ASSERT_INT(wait.utid, 3);
	ASSERT_INT(context_interrupt(store, wait.context, &name, &error), 1);
	ASSERT_TEXT(name, "amdgpu");
}

static void a_bad_line_fails_the_load(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	AUTO(story_source)
	struct story_source story = story_open(SWITCH(0, 0, "R", 1) LINE(1, "nonsense", ""));
	struct error error;

	ASSERT_FAILS(load_recording(store, story.source, &(struct load_options){ .name = "story" },
				    &error),
		     -EBADMSG, error, "nonsense");
	ASSERT_ROWS(store, "SELECT count(*) FROM recording", "0");
}

SUITE("load", TEST(a_second_recording_has_ids_of_its_own), TEST(a_bad_line_fails_the_load));
