/*
 * A flight recorder's memory: the newest pieces, in segments. Each segment has start notes, which
 * give the state of the machine when it began, so that a recording can begin with any segment.
 */
#pragma once

#include "common/base/array.h"
#include "common/tracefile/piece.h"

typedef ARRAY(struct piece *) piece_list;

struct segment {
	struct piece *start_notes; /* NULL until they are set; their ts is the segment's */
	piece_list pieces;
	int64_t bytes; /* without the start notes */
};

struct flight_ring {
	int64_t capacity, bytes;
	piece_list permanent; /* what every recording needs: formats, facts and symbols */
	ARRAY(struct segment) segments;
};

/* Counts of the permanent pieces, and of those in the newest segment. */
struct ring_place {
	size_t permanent, newest;
};

void flight_ring_cleanup(struct flight_ring *ring);
void flight_ring_begin_segment(struct flight_ring *ring);
void flight_ring_set_start_notes(struct flight_ring *ring, const struct piece *start_notes);
void flight_ring_add(struct flight_ring *ring, const struct piece *piece, bool is_permanent);
/* Whether the newest segment has its share of the space. */
bool flight_ring_wants_segment(const struct flight_ring *ring);
/* For a ring whose newest part is read often: whether another segment would be worth its notes. */
bool flight_ring_wants_short_segment(const struct flight_ring *ring, int64_t now_ts);
/* Drops the oldest segments until the rest fit, or two are left. */
void flight_ring_trim(struct flight_ring *ring);
/*
 * Appends the pieces for a recording: the permanent ones, the start notes of the first segment, and
 * then the rest in order. The first is the last that began by `since_ts`, or else the oldest. The
 * ring still owns them. Yields the place where the list ends.
 */
struct ring_place flight_ring_list(const struct flight_ring *ring, int64_t since_ts,
				   piece_list *out);
/* Appends the pieces that were added after that place. No segment may have begun since. */
void flight_ring_list_after(const struct flight_ring *ring, struct ring_place place,
			    piece_list *out);
