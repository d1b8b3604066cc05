/* The numbers are those of include/linux/sched.h, before and since Linux 4.14. */
#include "analyzer/ingest/task_state.h"
#include "tests/unit/common/bytes.h"

#define IDLE_TASK "swapper/0"

/* One switch, from a task of that name, with what the earlier ones have shown. */
static enum task_state decode(struct state_evidence *evidence, const char *name, const char *text,
			      bool short_form)
{
	struct event event = { .sched_switch = { .prev_tid = strcmp(name, IDLE_TASK) != 0,
						 .prev_name = slice_of(name) } };
	uint32_t code = 0;

	CU_ASSERT(state_parse(slice_of(text), short_form, &code));
	state_observe(evidence, code, &event);
	return state_decode(evidence, code, &event);
}

static enum task_state alone(const char *name, const char *text)
{
	return decode(&(struct state_evidence){ 0 }, name, text, false);
}

static void letters_and_numbers_of_both_layouts_are_read(void)
{
	const struct {
		const char *text;
		enum task_state state;
	} cases[] = {
		{ "R", TASK_RUNNABLE },	   { "R+", TASK_PREEMPTED }, { "S", TASK_SLEEPING },
		{ "D|K", TASK_BLOCKED },   { "D|N", TASK_IDLE },     { "I", TASK_IDLE },
		{ "T", TASK_STOPPED },	   { "t", TASK_TRACED },     { "Z", TASK_ZOMBIE },
		{ "X", TASK_DEAD },	   { "x", TASK_DEAD },	     { "P", TASK_PARKED },
		{ "W", TASK_SLEEPING },	   { "0", TASK_RUNNABLE },   { "2", TASK_BLOCKED },
		{ "32", TASK_ZOMBIE },	   { "128", TASK_IDLE },     { "130", TASK_BLOCKED },
		{ "256", TASK_PREEMPTED }, { "1026", TASK_IDLE },    { "4096", TASK_PREEMPTED },
	};
	uint32_t code;

	for (size_t i = 0; i < LENGTH_OF(cases); i++)
		ASSERT_INT(alone("make", cases[i].text), cases[i].state);
	CU_ASSERT_FALSE(state_parse(slice_of(""), false, &code));
	CU_ASSERT_FALSE(state_parse(slice_of("Q"), true, &code));
	CU_ASSERT_FALSE(state_parse(slice_of("65536"), false, &code));
}

static void a_number_with_two_meanings_is_settled_by_other_evidence(void)
{
	struct state_evidence old = { 0 }, recent = { 0 };

	ASSERT_INT(alone("make", "64"), TASK_DEAD);
	ASSERT_INT(alone("cpuhp/3", "64"), TASK_PARKED);
	ASSERT_INT(alone("make", "512"), TASK_PREEMPTED);
	ASSERT_INT(alone("migration/1", "512"), TASK_PARKED);
	decode(&old, "make", "130", false);
	ASSERT_INT(decode(&old, "make", "256", false), TASK_SLEEPING);
	decode(&recent, "kworker/0:1", "128", false);
	ASSERT_INT(decode(&recent, "make", "64", false), TASK_PARKED);
}

static void trace_cmds_letters_are_swapped_until_it_shows_a_new_one(void)
{
	struct state_evidence evidence = { 0 };

	ASSERT_INT(decode(&evidence, "make", "X", true), TASK_ZOMBIE);
	ASSERT_INT(decode(&evidence, "kworker/0:1", "W", true), TASK_IDLE);
	ASSERT_INT(decode(&evidence, "kworker/0:1", "I", true), TASK_IDLE);
	ASSERT_INT(decode(&evidence, "make", "X", true), TASK_DEAD);
}

static void a_kernel_that_shifts_states_is_corrected(void)
{
	struct state_evidence evidence = { 0 };
	AUTO(buffer) struct buffer warning = { 0 };

	CU_ASSERT_FALSE(state_report(&evidence, &warning));
	/* The idle task never sleeps. */
	ASSERT_INT(decode(&evidence, IDLE_TASK, "S", false), TASK_RUNNABLE);
	ASSERT_INT(decode(&evidence, "make", "D", false), TASK_SLEEPING);
	ASSERT_INT(decode(&evidence, "make", "R+", false), TASK_PREEMPTED);
	ASSERT_INT(decode(&evidence, "kworker/0:1", "R+", false), TASK_IDLE);
	CU_ASSERT(state_report(&evidence, &warning));
	ASSERT_CONTAINS(buffer_text(&warning), "shifted by one bit");
}

static void a_kernel_that_stores_an_index_is_corrected_once_that_shows(void)
{
	struct state_evidence evidence = { 0 };
	AUTO(buffer) struct buffer warning = { 0 };

	decode(&evidence, "make", "1", false);
	decode(&evidence, "make", "2", false);
	ASSERT_INT(decode(&evidence, "make", "6", false), TASK_ZOMBIE);
	ASSERT_INT(decode(&evidence, "kworker/0:1", "8", false), TASK_IDLE);
	CU_ASSERT(state_report(&evidence, &warning));
	ASSERT_CONTAINS(buffer_text(&warning), "as an index");
	ASSERT_CONTAINS(buffer_text(&warning), "The first 2 switches");
}

SUITE("task_state", TEST(letters_and_numbers_of_both_layouts_are_read),
      TEST(a_number_with_two_meanings_is_settled_by_other_evidence),
      TEST(trace_cmds_letters_are_swapped_until_it_shows_a_new_one),
      TEST(a_kernel_that_shifts_states_is_corrected),
      TEST(a_kernel_that_stores_an_index_is_corrected_once_that_shows));
