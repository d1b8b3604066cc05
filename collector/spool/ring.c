#include "collector/spool/ring.h"

#include "common/base/units.h"

/* A snapshot holds between 7/8 of the ring's size and all of it. */
#define SEGMENTS 8
/* A short segment lasts between these times. It ends once it is this many times its start notes. */
#define LEAST_SEGMENT_NS NS_PER_S
#define MOST_SEGMENT_NS (30 * NS_PER_S)
#define BYTES_PER_NOTE_BYTE 16

static void free_pieces(piece_list *pieces)
{
	ARRAY_EACH(piece, *pieces)
		free(*piece);
	free(pieces->items);
}

static void drop_oldest(struct flight_ring *ring)
{
	struct segment *oldest = ring->segments.items;

	ring->bytes -= oldest->bytes +
		       (oldest->start_notes ? (int64_t)oldest->start_notes->bytes.size : 0);
	free(oldest->start_notes);
	free_pieces(&oldest->pieces);
	memmove(oldest, oldest + 1, --ring->segments.count * sizeof(*oldest));
}

void flight_ring_cleanup(struct flight_ring *ring)
{
	while (ring->segments.count)
		drop_oldest(ring);
	free(ring->segments.items);
	free_pieces(&ring->permanent);
}

static struct segment *newest(const struct flight_ring *ring)
{
	return &ring->segments.items[ring->segments.count - 1];
}

void flight_ring_begin_segment(struct flight_ring *ring)
{
	(void)ARRAY_PUSH(ring->segments);
}

void flight_ring_set_start_notes(struct flight_ring *ring, const struct piece *start_notes)
{
	newest(ring)->start_notes = piece_copy(start_notes);
	ring->bytes += (int64_t)start_notes->bytes.size;
}

void flight_ring_add(struct flight_ring *ring, const struct piece *piece, bool is_permanent)
{
	int64_t bytes = (int64_t)(sizeof(*piece) + piece->bytes.size);

	if (is_permanent) {
		*ARRAY_PUSH(ring->permanent) = piece_copy(piece);
		return;
	}
	*ARRAY_PUSH(newest(ring)->pieces) = piece_copy(piece);
	newest(ring)->bytes += bytes;
	ring->bytes += bytes;
}

bool flight_ring_wants_segment(const struct flight_ring *ring)
{
	return newest(ring)->bytes >= ring->capacity / SEGMENTS;
}

bool flight_ring_wants_short_segment(const struct flight_ring *ring, int64_t now_ts)
{
	const struct piece *notes = newest(ring)->start_notes;

	return notes && now_ts - notes->ts >= LEAST_SEGMENT_NS &&
	       (now_ts - notes->ts >= MOST_SEGMENT_NS ||
		newest(ring)->bytes >= BYTES_PER_NOTE_BYTE * (int64_t)notes->bytes.size);
}

void flight_ring_trim(struct flight_ring *ring)
{
	/* Two segments are kept, because the newest may have only just begun. */
	while (ring->bytes > ring->capacity && ring->segments.count > 2)
		drop_oldest(ring);
}

static void append_from(const piece_list *pieces, size_t first, piece_list *out)
{
	for (size_t i = first; i < pieces->count; i++)
		*ARRAY_PUSH(*out) = pieces->items[i];
}

struct ring_place flight_ring_list(const struct flight_ring *ring, int64_t since_ts,
				   piece_list *out)
{
	const struct segment *first = ring->segments.items;

	while (first < newest(ring) && first[1].start_notes && first[1].start_notes->ts <= since_ts)
		first++;
	append_from(&ring->permanent, 0, out);
	if (first->start_notes)
		*ARRAY_PUSH(*out) = first->start_notes;
	for (const struct segment *segment = first; segment <= newest(ring); segment++)
		append_from(&segment->pieces, 0, out);
	return (struct ring_place){ ring->permanent.count, newest(ring)->pieces.count };
}

void flight_ring_list_after(const struct flight_ring *ring, struct ring_place place,
			    piece_list *out)
{
	append_from(&ring->permanent, place.permanent, out);
	append_from(&newest(ring)->pieces, place.newest, out);
}
