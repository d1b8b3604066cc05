#include "analyzer/render/progress.h"
#include "tests/unit/analyzer/capture.h"

/* At a width of 29, the label and the bar have 10 columns each. */
static struct progress due_now(struct capture *out)
{
	return (struct progress){ .terminal = *capture_terminal(out, 29),
				  .label = "a long\nlabel",
				  .enabled = true };
}

static void the_bar_is_drawn_in_place_and_erased_once(void)
{
	AUTO(capture) struct capture out = { 0 };
	struct progress progress = due_now(&out);

	progress_update(&progress, 0.5);
	progress_cleanup(&progress);
	progress_cleanup(&progress);
	ASSERT_TEXT(capture_text(&out), "\ra long\\nl… [█████     ]  50%\033[K\r\033[K");
}

static void nothing_is_written_before_it_is_due_or_while_it_is_disabled(void)
{
	AUTO(capture) struct capture out = { 0 };
	struct progress early = due_now(&out), disabled = early;

	early.next_draw_ns = INT64_MAX;
	disabled.enabled = false;
	progress_update(&early, 0.5);
	progress_update(&disabled, 0.5);
	progress_cleanup(&early);
	ASSERT_TEXT(capture_text(&out), "");
}

static void work_that_tells_nothing_is_shown_by_its_time(void)
{
	static const char expected[] = "\ra long\\nl…  ";
	int ends[2];
	char text[sizeof(expected)] = "";

	ASSERT_INT(pipe(ends), 0);

	AUTO(capture) struct capture out = { 0 };
	struct progress progress = due_now(&out);

	progress.terminal.stream = fdopen(ends[1], "w");
	setvbuf(progress.terminal.stream, NULL, _IONBF, 0);
	progress_hold(&progress);
	/* This waits for the first line. */
	ASSERT_INT(read(ends[0], text, sizeof(text) - 1), sizeof(text) - 1);
	progress_cleanup(&progress);
	ASSERT_TEXT(text, expected);
	fclose(progress.terminal.stream);
	close(ends[0]);
}

SUITE("progress", TEST(work_that_tells_nothing_is_shown_by_its_time),
      TEST(the_bar_is_drawn_in_place_and_erased_once),
      TEST(nothing_is_written_before_it_is_due_or_while_it_is_disabled));
