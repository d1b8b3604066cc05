#include "analyzer/ingest/dat/note_event.h"
#include "tests/unit/analyzer/ingest/events.h"

/* `expected` is NULL for a note that is no event. */
static void expect(struct note note, const char *expected)
{
	struct event event;

	ASSERT_INT(note_to_event(&note, &event), expected != NULL);
	if (expected)
		ASSERT_EVENT(&event, expected);
}

static void each_kind_becomes_its_event(void)
{
	expect((struct note){ NOTE_FACT, .bytes = BYTES("arch\0arm64") },
	       "fact key:arch value:arm64");
	expect((struct note){ NOTE_WARNING, .bytes = BYTES("Careful.") }, "warning text:Careful.");
	expect((struct note){ NOTE_TASK, 7, 0, { 9, 8, 1, 'D', 3, 1, 100 }, BYTES("cc") },
	       "task tid:9 pid:8 parent_pid:1 last_cpu:3 priority:100 kernel:true state:D name:cc");
	expect((struct note){ NOTE_ARGV, 1, 0, { 9 }, BYTES("cc\0-c\0") },
	       "argv pid:9 arguments:[cc -c]");
	expect((struct note){ NOTE_EXIT_STATUS, .values = { 9, 0x8b } },
	       "exit_status tid:9 code:0 signal:11 core:1");
	expect((struct note){ NOTE_SCOPE, .values = { 9, NOTE_ROLE_MEMBER } },
	       "scope pid:9 role:member");
	expect((struct note){ NOTE_THROTTLE, .values = { 3, 2, 1 } },
	       "throttle periods:3 throttled_periods:2 throttled_ns:1");
	expect((struct note){ NOTE_CPU_ONLINE, .values = { 2, 0 } },
	       "cpu_online target_cpu:2 online:false");
	expect((struct note){ NOTE_LOST, .values = { 2, 40 } }, "lost count:40");
	expect((struct note){ .kind = NOTE_START }, "start");
}

static void values_out_of_range_are_unknown_or_drop_the_note(void)
{
	expect((struct note){ NOTE_TASK, 6, .values = { 9, 1LL << 40, -7, 'q', 8192, -1 } },
	       "task tid:9 priority:null kernel:false state:unknown");
	expect((struct note){ NOTE_FACT, .bytes = BYTES("no value") }, NULL);
	expect((struct note){ NOTE_EXIT_STATUS, .values = { 9, NOTE_UNKNOWN } }, NULL);
	expect((struct note){ NOTE_SCOPE, .values = { 9, 4 } }, NULL);
	expect((struct note){ NOTE_THROTTLE, .values = { 3, 2, NOTE_UNKNOWN } }, NULL);
	expect((struct note){ NOTE_CPU_ONLINE, .values = { 8192, 1 } }, NULL);
	expect((struct note){ NOTE_LOST, .values = { -1, 1 } }, NULL);
	expect((struct note){ .kind = 999 }, NULL);
}

SUITE("note_event", TEST(each_kind_becomes_its_event),
      TEST(values_out_of_range_are_unknown_or_drop_the_note));
