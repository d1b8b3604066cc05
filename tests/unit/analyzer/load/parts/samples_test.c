#include "analyzer/load/load.h"
#include "cli/database.h"
#include "tests/unit/analyzer/sampled.h"

#define LOCKED                                                                                  \
	"{'function':'futex_wait','module':'/lib/libc.so.6'},"                                  \
	"{'function':'lock','module':'app','file':'a.c','line':3,'inlined':true},{'function':'" \
	"main'}"

static void equal_stacks_and_objects_are_stored_once(void)
{
	STORY(SWITCH(0, 0, "R", 1),
	      BLOCKED_IN(1, 1, LOCKED, ",'call':'futex','object_kind':'futex','object':'m'"),
	      BLOCKED_IN(2, 1, LOCKED, ",'object_kind':'futex','object':'m'"),
	      BLOCKED_IN(3, 1, LOCKED, ",'cut':true,'object_kind':'child'"), RUNNING_IN(4, 1, ""),
	      END(9));

	ASSERT_ROWS(store, "SELECT ts, stack_id, is_blocked, call, object_id FROM sample",
		    "1|1|1|futex|1 2|1|1|-|1 3|2|1|-|2 4|-|0|-|-");
	ASSERT_ROWS(store, "SELECT kind, name FROM wait_object", "futex|m child|-");
	ASSERT_ROWS(store,
		    "SELECT function, file, line, user_depth, frame_count, is_cut FROM stack",
		    "lock|a.c|3|1|3|0 lock|a.c|3|1|3|1");
	ASSERT_ROWS(
		store, "SELECT * FROM stack_frame WHERE stack_id = 1",
		"1|0|futex_wait|/lib/libc.so.6|-|-|0|1 1|1|lock|app|a.c|3|1|0 1|2|main|-|-|-|0|0");
}

static void samples_of_no_known_thread_or_after_the_stop_are_left_out(void)
{
	STORY(SWITCH(0, 0, "R", 1), RUNNING_IN(1, 77, "'f'"), END(9), RUNNING_IN(10, 1, "'f'"));

	ASSERT_ROWS(store, "SELECT count(*) FROM sample", "0");
}

static void each_recording_of_a_database_has_its_own_stacks(void)
{
	AUTO(mem)
	char *first = simulated_story("a: stack main > f; work 20ms; lock x; sleep 5ms\n");
	AUTO(mem)
	char *second = simulated_story("b: stack main > g; work 30ms; on file read /x; disk 7ms\n");
	AUTO(store) struct store *store = story_add(story_add(NULL, first), second);

	ASSERT_ROWS(store,
		    "SELECT recording_id, function, running_ns, blocked_ns FROM function_summary "
		    "WHERE running_ns",
		    "1|f|20000000|5000000 2|g|30000000|7000000");
	ASSERT_ROWS(store,
		    "SELECT recording_id, function, object FROM stack_sample JOIN stack USING "
		    "(stack_id) "
		    "WHERE state = 'blocked'",
		    "1|f|- 2|g|/x");
}

struct listed_source {
	struct source source;
	const struct event *next, *end;
};

static int next_listed(struct source *source, const struct event **out, struct error *err UNUSED)
{
	struct listed_source *listed = (struct listed_source *)source;

	*out = listed->next;
	return listed->next < listed->end && listed->next++;
}

static struct event numbered(const struct event_frame *frame, uint32_t numbering, bool is_cut)
{
	return (struct event){ .ts = 2,
			       .type = EVENT_SAMPLE,
			       .tid = 1,
			       .cpu = EVENT_NO_CPU,
			       .sample = { frame, 1, numbering, frame->number, .is_cut = is_cut } };
}

static void a_source_s_numbers_hold_only_within_one_numbering(void)
{
	static const struct source_format format = { .next = next_listed };
	const struct event_frame f = { slice_of("f"), .number = 1 },
				 g = { slice_of("g"), .number = 1 },
				 f_again = { slice_of("f"), .number = 2 };
	const struct event events[] = {
		{ .ts = 1,
		  .type = EVENT_SWITCH,
		  .sched_switch = { .next_tid = 1, .prev_state = TASK_RUNNABLE } },
		numbered(&f, 1, false),
		numbered(&f, 1, false),
		numbered(&f, 1, true),
		numbered(&g, 2, false),
		numbered(&f_again, 2, false),
	};
	struct listed_source source = { { .format = &format }, events, events + LENGTH_OF(events) };
	AUTO(store) struct store *store = NULL;
	struct error error;

	ASSERT_INT(database_create(NULL, &store, &error), 0);
	ASSERT_INT(load_recording(store, &source.source, &(struct load_options){ .name = "listed" },
				  &error),
		   0);
	ASSERT_ROWS(store,
		    "SELECT stack_id, function, is_cut FROM sample JOIN stack USING (stack_id) "
		    "ORDER BY sample.rowid",
		    "1|f|0 1|f|0 2|f|1 3|g|0 1|f|0");
}

SUITE("load_samples", TEST(a_source_s_numbers_hold_only_within_one_numbering),
      TEST(equal_stacks_and_objects_are_stored_once),
      TEST(samples_of_no_known_thread_or_after_the_stop_are_left_out),
      TEST(each_recording_of_a_database_has_its_own_stacks));
