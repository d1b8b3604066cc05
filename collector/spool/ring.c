#include "collector/spool/ring.h"

/* A snapshot holds between 7/8 of the ring's size and all of it. */
#define SEGMENTS 8

static void free_pieces(piece_list *pieces)
{
	ARRAY_EACH(piece, *pieces)
		free(*piece);
	free(pieces->items);
}

static void drop_oldest(struct flight_ring *ring)
{
	struct segment *oldest = ring->segments.items;

	ring->bytes -= oldest->bytes + (oldest->opening ? (int64_t)oldest->opening->bytes.size : 0);
	free(oldest->opening);
	free_pieces(&oldest->pieces);
	memmove(oldest, oldest + 1, --ring->segments.count * sizeof(*oldest));
}

void flight_ring_cleanup(struct flight_ring *ring)
{
	while (ring->segments.count)
		drop_oldest(ring);
	free(ring->segments.items);
	free_pieces(&ring->lasting);
}

static struct segment *newest(const struct flight_ring *ring)
{
	return &ring->segments.items[ring->segments.count - 1];
}

void flight_ring_begin_segment(struct flight_ring *ring)
{
	(void)ARRAY_PUSH(ring->segments);
}

void flight_ring_set_opening(struct flight_ring *ring, const struct piece *opening)
{
	newest(ring)->opening = piece_copy(opening);
	ring->bytes += (int64_t)opening->bytes.size;
}

void flight_ring_add(struct flight_ring *ring, const struct piece *piece, bool is_lasting)
{
	int64_t bytes = (int64_t)(sizeof(*piece) + piece->bytes.size);

	if (is_lasting) {
		*ARRAY_PUSH(ring->lasting) = piece_copy(piece);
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

void flight_ring_trim(struct flight_ring *ring)
{
	/* A segment that has only just begun is not yet worth the one before it. */
	while (ring->bytes > ring->capacity && ring->segments.count > 2)
		drop_oldest(ring);
}

void flight_ring_list(const struct flight_ring *ring, size_t segments, piece_list *out)
{
	size_t first = ring->segments.count > segments ? ring->segments.count - segments : 0;

	ARRAY_EACH(piece, ring->lasting)
		*ARRAY_PUSH(*out) = *piece;
	if (ring->segments.items[first].opening)
		*ARRAY_PUSH(*out) = ring->segments.items[first].opening;
	for (size_t i = first; i < ring->segments.count; i++)
		ARRAY_EACH(piece, ring->segments.items[i].pieces)
			*ARRAY_PUSH(*out) = *piece;
}
