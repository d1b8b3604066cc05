#include "analyzer/ingest/lines.h"
#include "tests/unit/common/bytes.h"

/* Each line is followed by "|", or by "+|" if it was too long. */
static void expect_lines(struct slice text, size_t max_bytes, const char *expected)
{
	AUTO(fd) int fd = memory_file(text);
	AUTO(stream) struct stream *stream = stream_new(fd);
	struct lines lines = { .stream = stream, .max_bytes = max_bytes };
	AUTO(buffer) struct buffer found = { 0 };
	struct slice line;
	struct error err;

	while (lines_next(&lines, &line, &err) > 0)
		buffer_printf(&found, "%.*s%s|", (int)line.size, line.data,
			      lines.too_long ? "+" : "");
	ASSERT_TEXT(buffer_text(&found), expected);
	ASSERT_INT(lines.bytes, text.size);
}

static void every_kind_of_ending_is_taken_off(void)
{
	expect_lines(slice_of("a\n\nb"), 9, "a||b|");
	expect_lines(slice_of(LINES_BYTE_ORDER_MARK "a\r\nb\r\r\n"), 9, "a|b|");
	expect_lines(slice_of("a\rb\r"), 9, "a|b|");
	expect_lines(slice_of("a\rb\n"), 9, "a\rb|");
	expect_lines(slice_of(""), 9, "");
}

static void a_long_line_is_cut_and_the_next_is_whole(void)
{
	AUTO(buffer) struct buffer text = { 0 };

	buffer_printf(&text, "1234\n12345\n%-500000s\nend", "long");
	expect_lines(buffer_slice(&text), 4, "1234|1234+|long+|end|");
}

SUITE("lines", TEST(every_kind_of_ending_is_taken_off),
      TEST(a_long_line_is_cut_and_the_next_is_whole));
