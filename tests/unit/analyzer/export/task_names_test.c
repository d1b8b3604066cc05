#include "analyzer/export/task_names.h"
#include "tests/unit/analyzer/stories.h"

static void each_utid_has_its_ids_and_its_last_name(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);
	AUTO(task_names) struct task_names names = { 0 };
	struct error err;

	ASSERT_INT(task_names_read(&names, store, &err), 0);
	CU_ASSERT_FATAL(names.count == 4);
	ASSERT_TEXT(names.tasks[0].name, "swapper");
	ASSERT_TEXT(names.tasks[3].name, "cc");
	CU_ASSERT(names.tasks[3].tid == 11 && names.tasks[3].pid == 11);
}

static void a_key_follows_the_recording_and_not_its_place_in_the_database(void)
{
	AUTO(store)
	struct store *store =
		story_add(story_add(story_add(NULL, build_story), "{'type':'start'}"), build_story);
	uint64_t keys[3];
	struct error err;

	for (int i = 0; i < 3; i++)
		ASSERT_INT(recording_key(store, i + 1, &keys[i], &err), 0);
	CU_ASSERT(keys[0] == keys[2] && keys[0] != keys[1]);
}

SUITE("task_names", TEST(each_utid_has_its_ids_and_its_last_name),
      TEST(a_key_follows_the_recording_and_not_its_place_in_the_database));
