#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

static const char other_host[] = "{'type':'fact','key':'hostname','value':'far'}\n"
				 "{'ts':0,'type':'switch','next_tid':10}\n"
				 "{'ts':7,'type':'switch','next_tid':0}\n";

/* Recording 1 is from "box", and 2 and 3 are from "far". */
static struct store *three_recordings(void)
{
	return story_add(story_add(story_add(NULL, build_story), other_host), other_host);
}

static int choose(struct store *store, const char *recording, struct error *err)
{
	return focus_set(store, &(struct focus_request){ .recording = recording }, true, err);
}

static void all_includes_the_threads_outside_the_scope(void)
{
	AUTO(store)
	struct store *store = story_load(build_story, &(struct focus_request){ .all = true });

	ASSERT_ROWS(store, "SELECT threads, running_ns FROM scope_summary", "3|73");
}

static void selectors_add_up(void)
{
	const struct focus_request request = { .selectors = (const char *[]){ "cc", "hog" },
					       .selector_count = 2 };
	AUTO(store) struct store *store = story_load(build_story, &request);

	ASSERT_ROWS(store, "SELECT * FROM focus_thread", "2 3");
}

static void a_recording_is_chosen_by_its_host_or_its_id(void)
{
	AUTO(store) struct store *by_host = three_recordings();
	AUTO(store) struct store *by_id = three_recordings();
	struct error err;

	ASSERT_INT(choose(by_host, "box", &err), 0);
	ASSERT_ROWS(by_host, "SELECT recording_id, running_ns FROM scope_summary", "1|63");
	ASSERT_INT(choose(by_id, "3", &err), 0);
	ASSERT_ROWS(by_id, "SELECT recording_id, running_ns FROM scope_summary", "3|7");
}

static void several_recordings_may_share_a_focus(void)
{
	AUTO(store) struct store *store = three_recordings();
	struct error err;

	ASSERT_INT(focus_set(store, &(struct focus_request){ 0 }, false, &err), 0);
	ASSERT_ROWS(store, "SELECT running_ns FROM scope_summary", "63 7 7");
}

static void an_unclear_choice_is_refused_with_the_choices(void)
{
	AUTO(store) struct store *store = three_recordings();
	struct error err;

	ASSERT_INT(choose(store, NULL, &err), -ENOENT);
	ASSERT_CONTAINS(err.text, "holds 3 recordings");
	ASSERT_TEXT(err.remedy,
		    "Choose one with --recording: 1 (box, story), 2 (far, story), 3 (far, story).");
	ASSERT_INT(choose(store, "far", &err), -ENOENT);
	ASSERT_TEXT(err.text, "2 recordings are from far");
	ASSERT_INT(choose(store, "near", &err), -ENOENT);
	ASSERT_TEXT(err.text, "there is no recording \"near\"");
}

static void a_damaged_or_empty_database_is_refused(void)
{
	AUTO(store) struct store *store = story_add(NULL, build_story);
	AUTO(store) struct store *empty = story_add(NULL, build_story);
	struct error err;

	ASSERT_INT(store_run(store, "UPDATE _extent SET utid_limit = 1 << 40", &err), 0);
	ASSERT_INT(choose(store, NULL, &err), -EBADMSG);
	ASSERT_CONTAINS(err.text, "is damaged");
	ASSERT_INT(store_run(empty, "DELETE FROM recording", &err), 0);
	ASSERT_INT(choose(empty, NULL, &err), -ENOENT);
	ASSERT_CONTAINS(err.text, "holds no recording");
}

SUITE("focus", TEST(all_includes_the_threads_outside_the_scope), TEST(selectors_add_up),
      TEST(a_recording_is_chosen_by_its_host_or_its_id), TEST(several_recordings_may_share_a_focus),
      TEST(an_unclear_choice_is_refused_with_the_choices),
      TEST(a_damaged_or_empty_database_is_refused));
