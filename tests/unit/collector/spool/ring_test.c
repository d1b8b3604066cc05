#include "collector/spool/ring.h"
#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

static struct piece piece_of(const char *text)
{
	return (struct piece){ .kind = PIECE_PAGES, .bytes = slice_of(text) };
}

static void add_segment(struct flight_ring *ring, const char *start_notes, const char *pages)
{
	struct piece notes = piece_of(start_notes), body = piece_of(pages);

	flight_ring_begin_segment(ring);
	flight_ring_set_start_notes(ring, &notes);
	flight_ring_add(ring, &body, false);
}

static void expect_since(const struct flight_ring *ring, int64_t since_ts, const char *expected)
{
	AUTO(array) piece_list pieces = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	flight_ring_list(ring, since_ts, &pieces);
	ARRAY_EACH(piece, pieces)
		buffer_printf(&text, "%s ", (*piece)->bytes.data);
	ASSERT_TEXT(buffer_text(&text), expected);
}

static void expect_list(const struct flight_ring *ring, const char *expected)
{
	expect_since(ring, INT64_MIN, expected);
}

static void a_recording_has_the_start_notes_of_its_first_segment_only(void)
{
	AUTO(flight_ring) struct flight_ring ring = { .capacity = 1 << 20 };
	struct piece format = piece_of("format");

	add_segment(&ring, "A", "a");
	add_segment(&ring, "B", "b");
	flight_ring_add(&ring, &format, true);
	add_segment(&ring, "C", "c");
	expect_list(&ring, "format A a b c ");
}

static void what_came_after_a_list_can_be_listed_too(void)
{
	AUTO(flight_ring) struct flight_ring ring = { .capacity = 1 << 20 };
	AUTO(array) piece_list before = { 0 }, after = { 0 };
	struct piece format = piece_of("format"), probe = piece_of("probe"),
		     late = piece_of("late");

	flight_ring_add(&ring, &format, true);
	add_segment(&ring, "A", "a");
	add_segment(&ring, "B", "b");

	struct ring_place end = flight_ring_list(&ring, INT64_MIN, &before);

	flight_ring_add(&ring, &late, false);
	flight_ring_add(&ring, &probe, true);
	flight_ring_list_after(&ring, end, &after);
	CU_ASSERT_FATAL(after.count == 2);
	ASSERT_TEXT(after.items[0]->bytes.data, "probe");
	ASSERT_TEXT(after.items[1]->bytes.data, "late");
}

static void trimming_spares_two_segments_and_the_permanent_pieces(void)
{
	AUTO(flight_ring) struct flight_ring ring = { .capacity = 1 };
	struct piece format = piece_of("format");

	add_segment(&ring, "A", "a");
	flight_ring_add(&ring, &format, true);
	add_segment(&ring, "B", "b");
	add_segment(&ring, "C", "c");
	flight_ring_trim(&ring);
	expect_list(&ring, "format B b c ");
}

/* Each piece has its number as its time. A segment may pass its eighth of the ring by one piece. */
static void the_ring_keeps_the_newest_bytes_and_nearly_fills(void)
{
	static const char payload[200];

	for (uint64_t run = 0; run < 20; run++) {
		uint64_t seed = run;
		int64_t capacity = 8000 + (int64_t)random_below(&seed, 30000), added = 0;
		int64_t slack = capacity / 8 + (int64_t)(sizeof(struct piece) + sizeof(payload));
		AUTO(flight_ring) struct flight_ring ring = { .capacity = capacity };

		flight_ring_begin_segment(&ring);
		for (int64_t number = 0; number < 1000; number++) {
			struct piece piece = { .ts = number,
					       .bytes = { payload,
							  random_below(&seed, sizeof(payload)) } };
			AUTO(array) piece_list kept = { 0 };
			int64_t bytes = 0;
			bool is_newest_run = true;

			flight_ring_add(&ring, &piece, false);
			added += (int64_t)(sizeof(piece) + piece.bytes.size);
			flight_ring_trim(&ring);
			if (flight_ring_wants_segment(&ring))
				flight_ring_begin_segment(&ring);
			flight_ring_list(&ring, INT64_MIN, &kept);
			for (size_t i = 0; i < kept.count; i++) {
				is_newest_run &=
					kept.items[i]->ts == number + 1 - (int64_t)(kept.count - i);
				bytes += (int64_t)(sizeof(piece) + kept.items[i]->bytes.size);
			}
			CU_ASSERT(is_newest_run && ring.bytes == bytes && bytes <= capacity);
			CU_ASSERT(added <= capacity ? bytes == added : bytes > capacity - slack);
		}
	}
}

static void add_segment_at(struct flight_ring *ring, int64_t ts, const char *notes,
			   const char *pages)
{
	add_segment(ring, notes, pages);
	ring->segments.items[ring->segments.count - 1].start_notes->ts = ts;
}

static void an_excerpt_begins_with_the_segment_that_holds_its_time(void)
{
	AUTO(flight_ring) struct flight_ring ring = { .capacity = 1 << 20 };

	add_segment_at(&ring, 100, "A", "a");
	add_segment_at(&ring, 200, "B", "b");
	add_segment_at(&ring, 300, "C", "c");
	expect_since(&ring, 50, "A a b c ");
	expect_since(&ring, 199, "A a b c ");
	expect_since(&ring, 200, "B b c ");
	expect_since(&ring, 999, "C c ");
}

SUITE("ring", TEST(an_excerpt_begins_with_the_segment_that_holds_its_time),
      TEST(a_recording_has_the_start_notes_of_its_first_segment_only),
      TEST(what_came_after_a_list_can_be_listed_too),
      TEST(trimming_spares_two_segments_and_the_permanent_pieces),
      TEST(the_ring_keeps_the_newest_bytes_and_nearly_fills));
