/* The pages follow include/linux/ring_buffer.h. */
#include "analyzer/ingest/dat/page_cursor.h"

#include <inttypes.h>

#include "tests/unit/analyzer/ingest/dat/pages.h"

#define LONG_EVENT 0
#define PADDING 29
#define TIME_EXTEND 30
#define TIME_STAMP 31

static void add_header(struct encoder *out, uint32_t type, uint32_t delta)
{
	encoder_number(out, out->big_endian ? type << 27 | delta : delta << 5 | type, 4);
}

/* An event is written "TS:BYTES", after "lost N" if there was a loss. */
static void expect_records(struct page_cursor cursor, struct slice pages, const char *expected)
{
	AUTO(buffer) struct buffer found = { 0 };

	cursor.page_size = TEST_PAGE_BYTES;
	page_cursor_load(&cursor, pages);
	while (page_cursor_next(&cursor)) {
		if (cursor.lost)
			buffer_printf(&found, "lost %" PRId64 " ", cursor.lost);
		cursor.lost = 0;
		buffer_printf(&found, "%" PRIu64 ":%zu ", cursor.ts, cursor.record.size);
	}
	ASSERT_TEXT(buffer_text(&found), expected);
}

static void check_every_type(bool big_endian, uint8_t word_size)
{
	AUTO(encoder) struct encoder records = { .big_endian = big_endian }, page = records;

	add_header(&records, 1, 5);
	encoder_bytes(&records, BYTES("four"));
	add_header(&records, PADDING, 1); /* a discarded event, whose length counts itself */
	encoder_number(&records, 8, 4);
	encoder_bytes(&records, BYTES("gone"));
	add_header(&records, TIME_EXTEND, 4);
	encoder_number(&records, 1, 4);
	add_header(&records, LONG_EVENT, 0);
	encoder_number(&records, 4 + 120, 4);
	buffer_printf(&records.bytes, "%120s", "");
	add_header(&records, TIME_STAMP, 7);
	encoder_number(&records, 2, 4);
	add_header(&records, 1, 0);
	encoder_bytes(&records, BYTES("four"));
	add_header(&records, PADDING, 0);
	encoder_bytes(&records, BYTES("the rest is unused"));
	encoder_number(&page, 1000, 8);
	encoder_sized(&page, buffer_slice(&records.bytes), word_size);
	/* 1005 + 1 + 4 + 2^27, and then 2 * 2^27 + 7. */
	expect_records((struct page_cursor){ .word_size = word_size, .big_endian = big_endian },
		       buffer_slice(&page.bytes), "1005:4 134218738:120 268435463:4 ");
}

static void every_type_of_record_moves_the_time_as_in_the_kernel(void)
{
	check_every_type(false, 8);
	check_every_type(true, 4);
}

static void a_loss_has_a_count_only_if_the_page_stored_one(void)
{
	AUTO(encoder) struct encoder pages = { 0 };

	add_softirq_page(&pages, 10, 0, 42);
	add_softirq_page(&pages, 20, 0, 0);
	store_number(pages.bytes.data + TEST_PAGE_BYTES + 8, 16 | 1U << 31, 8, false);
	expect_records((struct page_cursor){ .word_size = 8 }, buffer_slice(&pages.bytes),
		       "lost 42 10:12 lost -1 20:12 ");
}

static void a_length_that_leaves_its_page_loses_that_page_alone(void)
{
	const size_t page_length_at = 8, record_length_at = 16;
	const size_t faults[][2] = { { page_length_at, TEST_PAGE_BYTES }, { record_length_at, 4 } };

	for (size_t i = 0; i < LENGTH_OF(faults); i++) {
		AUTO(encoder) struct encoder pages = { 0 };

		add_softirq_page(&pages, 10, 0, 0);
		add_softirq_page(&pages, 20, 0, 0);
		store_number(pages.bytes.data + faults[i][0], faults[i][1], 4, false);
		expect_records((struct page_cursor){ .word_size = 8 }, buffer_slice(&pages.bytes),
			       "lost -1 20:12 ");
	}
}

SUITE("page_cursor", TEST(every_type_of_record_moves_the_time_as_in_the_kernel),
      TEST(a_loss_has_a_count_only_if_the_page_stored_one),
      TEST(a_length_that_leaves_its_page_loses_that_page_alone));
