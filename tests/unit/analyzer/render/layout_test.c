#include "analyzer/render/layout.h"
#include "tests/unit/analyzer/capture.h"

static void wrapping_keeps_words_whole(void)
{
	AUTO(capture) struct capture out = { 0 };

	layout_print_labelled(capture_terminal(&out, 20), STYLE_BOLD, "Next", 6,
			      "run it on four /a/very/long/path/name again");
	ASSERT_TEXT(capture_text(&out),
		    "Next  run it on four\n      /a/very/long/path/name\n      again\n");
}

static void a_label_that_fills_its_margin_has_a_line_of_its_own(void)
{
	AUTO(capture) struct capture out = { 0 };

	layout_print_labelled(capture_terminal(&out, 20), STYLE_PLAIN, "Warning", 4, "lost");
	ASSERT_TEXT(capture_text(&out), "Warning\n    lost\n");
}

static void cut_text_ends_with_the_terminals_ellipsis(void)
{
	const struct terminal ascii = { 0 }, utf8 = { .utf8 = true };
	AUTO(buffer) struct buffer text = { 0 };

	ASSERT_INT(layout_add_cut(&text, &utf8, slice_of("abcdefgh"), 5), 5);
	ASSERT_INT(layout_add_cut(&text, &ascii, slice_of(" abcdefgh"), 6), 6);
	ASSERT_INT(layout_add_cut(&text, &ascii, slice_of(" ab "), 6), 4);
	ASSERT_INT(layout_add_cut(&text, &ascii, slice_of("abcdefgh"), 2), 2);
	ASSERT_INT(layout_add_cut(&text, &utf8, slice_of("abcdefgh"), 0), 0);
	ASSERT_TEXT(buffer_text(&text), "abcd… ab... ab ..");
}

static void a_line_is_made_safe_then_cut_then_styled(void)
{
	AUTO(capture) struct capture out = { 0 };
	struct terminal *terminal = capture_terminal(&out, 8);

	terminal->colour = true;
	layout_print_line(terminal, STYLE_BAD, "a\033[2Jbcdef");
	ASSERT_TEXT(capture_text(&out), "\033[31ma\\x1b[2…\033[0m\n");
}

SUITE("layout", TEST(wrapping_keeps_words_whole),
      TEST(a_label_that_fills_its_margin_has_a_line_of_its_own),
      TEST(cut_text_ends_with_the_terminals_ellipsis),
      TEST(a_line_is_made_safe_then_cut_then_styled));
