/*
 * A flight recorder's memory: the newest pieces, in segments. Each segment has an opening, notes
 * that tell the state of the machine as at a start, so that a recording can begin with any of them.
 */
#pragma once

#include "common/base/array.h"
#include "common/tracefile/piece.h"

typedef ARRAY(struct piece *) piece_list;

struct segment {
	struct piece *start_notes; /* NULL for a moment after it begins */
	piece_list pieces;
	int64_t bytes; /* without the opening */
};

struct flight_ring {
	int64_t capacity, bytes;
	piece_list permanent; /* what every recording needs: formats, facts and symbols */
	ARRAY(struct segment) segments;
};

void flight_ring_cleanup(struct flight_ring *ring);
void flight_ring_begin_segment(struct flight_ring *ring);
void flight_ring_set_start_notes(struct flight_ring *ring, const struct piece *start_notes);
void flight_ring_add(struct flight_ring *ring, const struct piece *piece, bool is_permanent);
/* Whether the newest segment has its share of the space. */
bool flight_ring_wants_segment(const struct flight_ring *ring);
/* Drops the oldest segments until the rest fit, or two are left. */
void flight_ring_trim(struct flight_ring *ring);
/* Appends the pieces of a recording made of at most `segments`, the newest. They stay the ring's.
 */
void flight_ring_list(const struct flight_ring *ring, size_t segments, piece_list *out);
