#include <stdio.h>

#include "collector/spool/note_buffer.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

static void facts_warnings_and_probes_are_permanent(void)
{
	AUTO(note_buffer) struct note_buffer notes = { 0 };

	note_buffer_pair(&notes, NOTE_EXIT_STATUS, 5, 12, 256);
	note_buffer_fact(&notes, "kernel", "%d.%d", 6, 1);
	note_buffer_warn(&notes, "%d were lost.", 3);
	note_buffer_add(&notes, &(struct note){ .kind = NOTE_PROBE });
	note_buffer_add(&notes, &(struct note){ .kind = NOTE_STOP, .ts = 9 });
	ASSERT_NOTES(&notes.permanent, "fact()kernel=6.1;warning()3 were lost.;probe();");
	ASSERT_NOTES(&notes.timed, "exit(12,256);stop();");
}

static void moving_appends_and_empties_the_source(void)
{
	AUTO(note_buffer) struct note_buffer from = { 0 }, to = { 0 };

	note_buffer_fact(&to, "a", "1");
	note_buffer_fact(&from, "b", "2");
	note_buffer_pair(&from, NOTE_CPU_ONLINE, 5, 3, 1);
	note_buffer_move(&from, &to);
	ASSERT_NOTES(&to.permanent, "fact()a=1;fact()b=2;");
	ASSERT_NOTES(&to.timed, "online(3,1);");
	ASSERT_INT(from.permanent.size + from.timed.size, 0);
}

/* The callback has no context to put this in. */
static char shown[64];

static void show(const char *text)
{
	snprintf(shown, sizeof(shown), "%s", text);
}

static void a_warning_is_shown_to_the_user_and_a_fact_is_not(void)
{
	AUTO(note_buffer) struct note_buffer notes = { .warn = show };

	note_buffer_warn(&notes, "No %s.", "stacks");
	note_buffer_fact(&notes, "a", "1");
	ASSERT_TEXT(shown, "No stacks.");
}

SUITE("note_buffer", TEST(facts_warnings_and_probes_are_permanent),
      TEST(moving_appends_and_empties_the_source),
      TEST(a_warning_is_shown_to_the_user_and_a_fact_is_not));
