#include "analyzer/ingest/dat/page_cursor.h"

#define MISSED_EVENTS (1ULL << 31)
#define MISSED_COUNT_STORED (1ULL << 30)
#define ABSOLUTE_TIME_MASK ((1ULL << 59) - 1)
#define MAX_LOST (1LL << 48)

enum {
	TYPE_LONG = 0,
	TYPE_PADDING = 29,
	TYPE_TIME_EXTEND = 30,
	TYPE_TIME_STAMP = 31,
};

void page_cursor_load(struct page_cursor *cursor, struct slice pages)
{
	cursor->pages = pages;
	cursor->at = cursor->end = "";
}

void page_cursor_add_loss(struct page_cursor *cursor, int64_t count)
{
	bool is_known =
		count > 0 && count < MAX_LOST && cursor->lost >= 0 && cursor->lost < MAX_LOST;

	cursor->lost = is_known ? cursor->lost + count : -1;
}

static void give_up_page(struct page_cursor *cursor)
{
	cursor->at = cursor->end;
	cursor->damaged_pages++;
	page_cursor_add_loss(cursor, -1);
}

static uint64_t read_word(const struct page_cursor *cursor, struct cursor *in)
{
	return cursor->word_size == 8 ? cursor_u64(in) : cursor_u32(in);
}

static void open_page(struct page_cursor *cursor)
{
	size_t size = MIN(cursor->page_size, cursor->pages.size);
	struct cursor in =
		cursor_of((struct slice){ cursor->pages.data, size }, cursor->big_endian);
	uint64_t ts = cursor_u64(&in);
	uint64_t word = read_word(cursor, &in);
	struct slice records = cursor_bytes(&in, word & (MISSED_COUNT_STORED - 1));

	cursor->pages = (struct slice){ cursor->pages.data + size, cursor->pages.size - size };
	cursor->at = records.data;
	cursor->end = records.data + records.size;
	if (in.overrun) {
		give_up_page(cursor);
		return;
	}
	if (records.size)
		cursor->ts = ts;
	if (word & MISSED_EVENTS)
		page_cursor_add_loss(
			cursor, word & MISSED_COUNT_STORED ? (int64_t)read_word(cursor, &in) : -1);
}

/* Passes one record of any type. True if it is an event. */
static bool take_record(struct page_cursor *cursor)
{
	struct cursor in = cursor_of((struct slice){ cursor->at, cursor->end - cursor->at },
				     cursor->big_endian);
	uint32_t type, delta;

	page_cursor_read_header(cursor, &type, &delta);
	cursor_u32(&in);

	bool is_short = type != TYPE_LONG && type <= RECORD_MAX_SHORT_TYPE;
	uint64_t word = is_short ? 0 : cursor_u32(&in);
	uint64_t long_delta = (word << RECORD_DELTA_BITS) + delta;

	if (!delta && (type == TYPE_PADDING || (type == TYPE_LONG && !word))) {
		cursor->at = cursor->end; /* the rest is filler */
		return false;
	}
	if (type == TYPE_TIME_STAMP)
		cursor->ts = (cursor->ts & ~ABSOLUTE_TIME_MASK) | long_delta;
	else
		cursor->ts += type == TYPE_TIME_EXTEND ? long_delta : delta;
	if (type < TYPE_TIME_EXTEND)
		cursor->record = cursor_bytes(&in, is_short   ? 4ULL * type
						   : word < 4 ? UINT64_MAX
							      : roundup(word - 4, 4));
	cursor->at = in.at;
	if (in.overrun)
		give_up_page(cursor);
	return !in.overrun && type <= RECORD_MAX_SHORT_TYPE;
}

bool page_cursor_next_slowly(struct page_cursor *cursor)
{
	for (;;) {
		if (cursor->end - cursor->at >= 4) {
			if (take_record(cursor))
				return true;
		} else if (cursor->pages.size) {
			open_page(cursor);
		} else {
			return false;
		}
	}
}
