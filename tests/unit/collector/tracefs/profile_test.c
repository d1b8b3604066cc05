#include "collector/tracefs/profile.h"
#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

static void expect_list(const char *list, const char *expected)
{
	AUTO(buffer) struct buffer text = { 0 };
	unsigned profile = PROFILE_DEFAULT;

	ASSERT_INT(profile_parse(list, &profile, &(struct error){ 0 }), 0);
	profile_format(profile | PROFILE_STATUS, &text);
	ASSERT_TEXT(buffer_text(&text), expected);
}

static void a_list_gains_procs_and_a_fixed_order(void)
{
	expect_list("procs", "procs");
	expect_list("stacks,io,io", "procs,io,stacks");
	expect_list("scheduler,block", "procs,block,scheduler");
}

static void signed_names_change_the_default(void)
{
	expect_list("+code", "procs,io,code");
	expect_list("-code", "procs,io");
	expect_list("+stacks,-io", "procs,stacks");
	expect_list("stacks,+code", "procs,stacks,code");
}

static void each_name_has_its_own_flag(void)
{
	static const struct {
		const char *name;
		unsigned flag;
	} names[] = { { "io", PROFILE_IO },	    { "block", PROFILE_BLOCK },
		      { "timers", PROFILE_TIMERS }, { "irq", PROFILE_IRQ },
		      { "memory", PROFILE_MEMORY }, { "scheduler", PROFILE_SCHEDULER },
		      { "stacks", PROFILE_STACKS } };

	for (size_t i = 0; i < LENGTH_OF(names); i++) {
		unsigned profile = PROFILE_DEFAULT;

		ASSERT_INT(profile_parse(names[i].name, &profile, &(struct error){ 0 }), 0);
		ASSERT_INT(profile, PROFILE_PROCS | names[i].flag);
	}
}

static void an_unknown_or_empty_name_is_misuse(void)
{
	static const char *const lists[] = { "",   "io,",    ",io", "i",    "ios",
					     "IO", "status", "+",   "+-io", "-procs" };

	for (size_t i = 0; i < LENGTH_OF(lists); i++) {
		struct error err = { 0 };

		ASSERT_INT(profile_parse(lists[i], &(unsigned){ 0 }, &err), -EINVAL);
		CU_ASSERT(err.misuse);
	}
}

static void only_switches_wakeups_and_births_are_indispensable(void)
{
	AUTO(buffer) struct buffer needed = { 0 };

	for (const struct profile_event *event = profile_events; event->name; event++)
		if (!event->unknown_without)
			buffer_printf(&needed, "%s ", event->name);
	ASSERT_TEXT(buffer_text(&needed), "sched_switch sched_waking task_newtask ");
}

SUITE("profile", TEST(a_list_gains_procs_and_a_fixed_order), TEST(signed_names_change_the_default),
      TEST(each_name_has_its_own_flag), TEST(an_unknown_or_empty_name_is_misuse),
      TEST(only_switches_wakeups_and_births_are_indispensable));
