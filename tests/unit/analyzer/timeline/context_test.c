#include "analyzer/timeline/context.h"

#include "analyzer/timeline/walk.h"
#include "common/base/buffer.h"
#include "tests/unit/analyzer/model/lines.h"

#define WAKE_IN(context, ts) IN(context, ts, "waking", ",'target_tid':1")
#define HANDLER(ts, name)                                            \
	IN("hardirq", ts, "irq_enter", ",'irq':9,'name':'" name "'") \
	WAKE_IN("hardirq", ts) IN("hardirq", ts, "irq_exit", ",'irq':9")
#define SOFTIRQ(ts, vector)                                      \
	IN("softirq", ts, "softirq_enter", ",'vector':" #vector) \
	WAKE_IN("softirq", ts) IN("softirq", ts, "softirq_exit", ",'vector':" #vector)
/* Thread 1 sleeps from 5 until what happens at 10. */
#define WAIT_ENDED_BY(lines) \
	SWITCH(0, 0, "R", 1) SWITCH(5, 0, "S", 0) lines SWITCH(20, 0, "R", 1) END(30)

struct listing {
	struct store *store;
	struct buffer text;
};

static void list_context(void *state, const struct step *batch, size_t size)
{
	EACH_STEP(step, batch, size) {
		struct listing *listing = state;
		AUTO(mem) char *name = NULL;
		struct error error;
		int rc = context_interrupt(listing->store, step->to.context, &name, &error);

		ASSERT_INT(rc, step->to.context != 0);
		if (rc > 0)
			buffer_printf(&listing->text, "%s%lld|%s|%s|%s",
				      listing->text.size ? " " : "", (long long)step->to.ts,
				      state_name(step->to.state), wake_source_name(step->to.source),
				      name);
	}
}

/* `expected` lists the changes that have a context, as "ts|state|source|interrupt". */
static void assert_contexts(const char *lines, const char *expected)
{
	STORY(lines);
	struct listing listing = { .store = store };
	struct error error;

	ASSERT_INT(walk_all(store, focus_window(focus_of(store)), list_context, &listing, &error),
		   0);
	ASSERT_TEXT(buffer_text(&listing.text), expected);
	buffer_cleanup(&listing.text);
}

static void a_handler_is_named_on_the_wait_and_on_the_wakeup(void)
{
	assert_contexts(WAIT_ENDED_BY(HANDLER(10, "nvidia")), "5|S|irq|nvidia 10|R|irq|nvidia");
	assert_contexts(WAIT_ENDED_BY(HANDLER(10, "nvme0q1")),
			"5|S|disk|nvme0q1 10|R|disk|nvme0q1");
}

static void without_a_handler_the_softirq_is_named(void)
{
	assert_contexts(WAIT_ENDED_BY(SOFTIRQ(10, 4)), "5|S|disk|BLOCK 10|R|disk|BLOCK");
	assert_contexts(WAIT_ENDED_BY(SOFTIRQ(10, 6)), "5|S|irq|TASKLET 10|R|irq|TASKLET");
}

static void timers_packets_and_nameless_interrupts_have_no_context(void)
{
	assert_contexts(WAIT_ENDED_BY(SOFTIRQ(10, 1)), "");
	assert_contexts(WAIT_ENDED_BY(SOFTIRQ(10, 77)), "");
	assert_contexts(WAIT_ENDED_BY(HANDLER(10, "eth0")), "");
	assert_contexts(WAIT_ENDED_BY(HANDLER(10, "")), "");
}

static void a_handler_that_has_returned_is_not_named(void)
{
	assert_contexts(WAIT_ENDED_BY(IN("hardirq", 7, "irq_enter", ",'name':'nvidia'") IN(
				"hardirq", 8, "irq_exit", "") WAKE_IN("hardirq", 10)),
			"");
}

static void an_early_wake_keeps_its_interrupt(void)
{
	assert_contexts(SWITCH(0, 0, "R", 1) HANDLER(4, "nvidia") SWITCH(5, 0, "S", 0)
				SWITCH(20, 0, "R", 1) END(30),
			"5|R|irq|nvidia");
}

static void an_unknown_id_has_no_interrupt(void)
{
	STORY(WAIT_ENDED_BY(HANDLER(10, "nvidia")));
	char *name;
	struct error error;

	ASSERT_INT(context_interrupt(store, 2, &name, &error), 0);
	CU_ASSERT_PTR_NULL(name);
}

SUITE("context", TEST(a_handler_is_named_on_the_wait_and_on_the_wakeup),
      TEST(without_a_handler_the_softirq_is_named),
      TEST(timers_packets_and_nameless_interrupts_have_no_context),
      TEST(a_handler_that_has_returned_is_not_named), TEST(an_early_wake_keeps_its_interrupt),
      TEST(an_unknown_id_has_no_interrupt));
