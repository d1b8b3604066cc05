#include "analyzer/ingest/text/rejects.h"
#include "tests/unit/analyzer/ingest/events.h"

static void all_are_counted_and_three_are_shown(void)
{
	AUTO(reorder_buffer) struct reorder_buffer reorder = { 0 };
	AUTO(rejects) struct rejects rejects = { 0 };

	for (int64_t number = 1; number <= 5; number++)
		rejects_add(&rejects, REJECT_TOO_LONG, number, slice_of("  x"));
	rejects_report(&rejects, &reorder);
	events_expect_buffered(
		&reorder,
		"anomaly name:overlong_line count:5\n"
		"warning text:5 lines went over the limit of 64 KB and were left out: line 1 "
		"\"x\", line 2 \"x\", line 3 \"x\" and more. Shorten or remove such lines.\n");
}

static void an_excerpt_is_short_and_safe_to_print(void)
{
	AUTO(rejects) struct rejects rejects = { 0 };
	AUTO(mem) char *line = mem_printf("\033%070d", 0);
	AUTO(mem) char *expected = mem_printf("line 9 \"\\x1b%059d...\"", 0);

	rejects_add(&rejects, REJECT_UNREADABLE, 9, slice_of(line));
	ASSERT_TEXT(rejects.examples[REJECT_UNREADABLE].data, expected);
}

SUITE("text_rejects", TEST(all_are_counted_and_three_are_shown),
      TEST(an_excerpt_is_short_and_safe_to_print));
