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

void ring_load(struct ring *ring, struct slice pages)
{
	ring->pages = pages;
	ring->at = ring->end = "";
}

void ring_lose(struct ring *ring, int64_t count)
{
	bool is_known = count > 0 && count < MAX_LOST && ring->lost >= 0 && ring->lost < MAX_LOST;

	ring->lost = is_known ? ring->lost + count : -1;
}

static void give_up_page(struct ring *ring)
{
	ring->at = ring->end;
	ring->damaged_pages++;
	ring_lose(ring, -1);
}

static uint64_t read_word(const struct ring *ring, struct cursor *in)
{
	return ring->word_size == 8 ? cursor_u64(in) : cursor_u32(in);
}

static void open_page(struct ring *ring)
{
	size_t size = MIN(ring->page_size, ring->pages.size);
	struct cursor in = cursor_of((struct slice){ ring->pages.data, size }, ring->big_endian);
	uint64_t ts = cursor_u64(&in);
	uint64_t word = read_word(ring, &in);
	struct slice records = cursor_bytes(&in, word & (MISSED_COUNT_STORED - 1));

	ring->pages = (struct slice){ ring->pages.data + size, ring->pages.size - size };
	ring->at = records.data;
	ring->end = records.data + records.size;
	if (in.overrun) {
		give_up_page(ring);
		return;
	}
	if (records.size)
		ring->ts = ts;
	if (word & MISSED_EVENTS)
		ring_lose(ring, word & MISSED_COUNT_STORED ? (int64_t)read_word(ring, &in) : -1);
}

/* Passes one record of any type. True if it is an event. */
static bool take_record(struct ring *ring)
{
	struct cursor in =
		cursor_of((struct slice){ ring->at, ring->end - ring->at }, ring->big_endian);
	uint32_t type, delta;

	ring_split(ring, &type, &delta);
	cursor_u32(&in);

	bool is_short = type != TYPE_LONG && type <= RING_MAX_SHORT_TYPE;
	uint64_t word = is_short ? 0 : cursor_u32(&in);
	uint64_t long_delta = (word << RING_DELTA_BITS) + delta;

	if (!delta && (type == TYPE_PADDING || (type == TYPE_LONG && !word))) {
		ring->at = ring->end; /* the rest is filler */
		return false;
	}
	if (type == TYPE_TIME_STAMP)
		ring->ts = (ring->ts & ~ABSOLUTE_TIME_MASK) | long_delta;
	else
		ring->ts += type == TYPE_TIME_EXTEND ? long_delta : delta;
	if (type < TYPE_TIME_EXTEND)
		ring->record = cursor_bytes(&in, is_short   ? 4ULL * type
						 : word < 4 ? UINT64_MAX
							    : roundup(word - 4, 4));
	ring->at = in.at;
	if (in.overrun)
		give_up_page(ring);
	return !in.overrun && type <= RING_MAX_SHORT_TYPE;
}

bool ring_next_slowly(struct ring *ring)
{
	for (;;) {
		if (ring->end - ring->at >= 4) {
			if (take_record(ring))
				return true;
		} else if (ring->pages.size) {
			open_page(ring);
		} else {
			return false;
		}
	}
}
