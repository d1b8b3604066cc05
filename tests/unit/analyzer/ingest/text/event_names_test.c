#include "analyzer/ingest/text/event_names.h"
#include "tests/unit/analyzer/ingest/events.h"

static void expect(const char *rest, bool is_perf, const char *expected_name,
		   const char *expected_body)
{
	AUTO(event_names) struct event_names names = { 0 };
	struct columns columns = { .is_perf = is_perf, .rest = slice_of(rest) };
	struct slice body;
	const struct event_name *name = event_names_find(&names, &columns, &body);

	ASSERT_TEXT(name ? name->text : "none", expected_name);
	if (name)
		ASSERT_SLICE(body, expected_body);
}

static void the_name_is_found_among_each_tools_extras(void)
{
	expect("sched_waking:    comm=a", false, "sched_waking", "comm=a");
	expect("(+12)   sched_waking: comm=a", false, "sched_waking", "comm=a");
	expect("1   sched:sched_waking: comm=a", true, "sched_waking", "comm=a");
	expect("cycles:u: 7f3a", true, "cycles", "u: 7f3a");
	expect("0:  indented", false, "tracing_mark_write", " indented");
}

static void the_kernels_own_forms_are_given_names(void)
{
	expect("<stack trace>", false, "kernel_stack", "<stack trace>");
	expect("<user stack trace>", false, "user_stack", "<user stack trace>");
	expect("sys_exit_group(error_code: 0)", false, "sys_enter_exit_group", "(error_code: 0)");
	expect("sys_read -> 0x1", false, "sys_exit_read", " -> 0x1");
	expect("mutex_lock <-pipe_read", false, "function", " <-pipe_read");
	expect("some words", false, "none", "");
}

static const char *name_of(struct event_names *names, const char *rest)
{
	struct slice body;

	return event_names_find(names, &(struct columns){ .rest = slice_of(rest) }, &body)->text;
}

static void names_are_kept_apart_up_to_a_limit(void)
{
	AUTO(event_names) struct event_names names = { 0 };
	char rest[32];

	/* These two have the same hash. */
	ASSERT_TEXT(name_of(&names, "Aa:"), "Aa");
	ASSERT_TEXT(name_of(&names, "BB:"), "BB");
	for (int i = 0; i < 8200; i++) {
		snprintf(rest, sizeof(rest), "event%d:", i);
		name_of(&names, rest);
	}
	ASSERT_TEXT(name_of(&names, "one_more:"), "other");
	ASSERT_TEXT(name_of(&names, "sched_switch:"), "sched_switch");
}

SUITE("text_event_names", TEST(the_name_is_found_among_each_tools_extras),
      TEST(the_kernels_own_forms_are_given_names), TEST(names_are_kept_apart_up_to_a_limit));
