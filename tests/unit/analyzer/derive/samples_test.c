#include "analyzer/derive/samples.h"

#include "tests/unit/analyzer/sampled.h"

static const char story[] = SWITCH(0, 0, "R", 1) SWITCH(0, 1, "R", 2) RUNNING_IN(5, 1, "'old'")
	BLOCKED_IN(6, 2, "'std::mutex::lock','add'",
		   ",'object_kind':'futex','object':'m','call':'futex'")
		RUNNING_IN(20, 1, "'f','main'") RUNNING_IN(30, 1, "'g','main'")
			RUNNING_IN(50, 1, "'late'") END(60);

static void a_window_has_its_samples_and_the_wait_that_may_last_into_it(void)
{
	AUTO(store) struct store *store = story_load(story, BETWEEN("10ns", "40ns"));
	AUTO(samples) struct samples *samples = NULL;
	size_t count;

	CU_ASSERT_FATAL(samples_load(store, focus_of(store), &samples, &(struct error){ 0 }) == 0);

	const struct sample *list = samples_of(samples, 1, &count);

	CU_ASSERT_FATAL(count == 2);

	const struct stack *first = samples_stack(samples, list[0].stack_id),
			   *second = samples_stack(samples, list[1].stack_id);

	ASSERT_TEXT(second->user->function, "g");
	ASSERT_INT(first->frames[1]->function_id, second->frames[1]->function_id);
	ASSERT_INT(samples_between(samples, 1, 21, 31, &count)->ts, 30);
	ASSERT_INT(count, 1);
	list = samples_of(samples, 2, &count);
	CU_ASSERT_FATAL(count == 1);
	ASSERT_TEXT(list->call, "futex");
	ASSERT_TEXT(samples_stack(samples, list->stack_id)->user->function, "add");
	ASSERT_TEXT(samples_object(samples, list->object_id)->name, "m");
	ASSERT_INT(samples_stack(samples, 0)->count, 0);
	ASSERT_INT(samples_object(samples, 0)->kind, OBJECT_NONE);
}

static void an_altered_database_is_refused(void)
{
	AUTO(store) struct store *store = story_load(story, NULL);
	AUTO(samples) struct samples *samples = NULL;
	struct error err;

	ASSERT_INT(store_run(store, "DELETE FROM _frame WHERE frame_id = 2", &err), 0);
	ASSERT_INT(samples_load(store, focus_of(store), &samples, &err), -EBADMSG);
}

SUITE("samples", TEST(a_window_has_its_samples_and_the_wait_that_may_last_into_it),
      TEST(an_altered_database_is_refused));
