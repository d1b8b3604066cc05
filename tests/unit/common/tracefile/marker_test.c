#include "common/tracefile/marker.h"
#include "tests/unit/common/bytes.h"

static void markers_are_plain_lines(void)
{
	AUTO(buffer) struct buffer lines = { 0 };

	marker_format(&(struct marker){ .kind = MARKER_START }, &lines);
	marker_format(&(struct marker){ MARKER_USER, 4242, slice_of("50% done "), BYTES("\0\1") },
		      &lines);
	ASSERT_TEXT(lines.data, "percept: start\npercept: mark 4242 1/1 50%25 done%20|%00%01\n");
}

static void any_mark_comes_back_from_lines_that_any_kernel_takes(void)
{
	AUTO(marker_reader) struct marker_reader reader = { 0 };

	for (uint64_t round = 0, seed = 2; round < 100; round++) {
		AUTO(buffer) struct buffer text = { 0 }, data = { 0 }, lines = { 0 };
		struct marker back = { 0 };

		add_random_bytes(&text, &seed,
				 round ? random_below(&seed, 2000) : MARKER_MAX_BYTES);
		add_random_bytes(&data, &seed,
				 round ? random_below(&seed, 3) * 500 : MARKER_MAX_BYTES);
		marker_format(
			&(struct marker){
				MARKER_USER, 9, buffer_slice(&text), { data.data, data.size } },
			&lines);
		for (const char *at = buffer_text(&lines); *at;) {
			struct slice line = { at, strcspn(at, "\n") + 1 };

			at += line.size;
			CU_ASSERT(line.size < 1024);
			ASSERT_INT(marker_read(&reader, 1, line, &back),
				   *at ? MARKER_LINE_PARTIAL : MARKER_LINE_WHOLE);
		}
		ASSERT_INT(back.tid, 9);
		ASSERT_BYTES(back.text, buffer_slice(&text));
		ASSERT_BYTES(back.data, buffer_slice(&data));
		ASSERT_INT(back.data.data != NULL, data.size > 0);
	}
}

static void each_writers_parts_are_joined_apart(void)
{
	AUTO(marker_reader) struct marker_reader reader = { 0 };
	struct slice last = slice_of("percept: mark 0 2/2 !");
	struct marker marker;

	marker_read(&reader, 1, slice_of("percept: mark 0 1/2 one"), &marker);
	marker_read(&reader, 2, slice_of("percept: mark 0 1/2 two"), &marker);
	ASSERT_INT(marker_read(&reader, 3, last, &marker), MARKER_LINE_BROKEN);
	ASSERT_INT(marker_read(&reader, 1, last, &marker), MARKER_LINE_WHOLE);
	ASSERT_SLICE(marker.text, "one!");
	ASSERT_INT(marker_read(&reader, 2, last, &marker), MARKER_LINE_WHOLE);
	ASSERT_SLICE(marker.text, "two!");
	ASSERT_INT(marker_read(&reader, 1, slice_of("percept: marks"), &marker),
		   MARKER_LINE_FOREIGN);
	ASSERT_INT(marker_read(&reader, 1, slice_of("percept: hello"), &marker),
		   MARKER_LINE_FOREIGN);
}

static void one_writer_too_many_costs_one_mark(void)
{
	AUTO(marker_reader) struct marker_reader reader = { 0 };
	struct marker marker;
	int whole = 0;

	for (int32_t writer = 0; writer <= MARKER_MAX_WRITERS; writer++)
		marker_read(&reader, writer, slice_of("percept: mark 0 1/2 a"), &marker);
	for (int32_t writer = 0; writer <= MARKER_MAX_WRITERS; writer++)
		whole += marker_read(&reader, writer, slice_of("percept: mark 0 2/2 b"), &marker) ==
			 MARKER_LINE_WHOLE;
	ASSERT_INT(whole, MARKER_MAX_WRITERS);
}

SUITE("marker", TEST(markers_are_plain_lines),
      TEST(any_mark_comes_back_from_lines_that_any_kernel_takes),
      TEST(each_writers_parts_are_joined_apart), TEST(one_writer_too_many_costs_one_mark));
