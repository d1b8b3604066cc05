/*
 * Turns a timeline's chunks into a walk's steps. It reads no database, so each thread can have its
 * own: a chunk is a sixteenth of the size of its steps, and that much cheaper to hand over.
 */
#pragma once

#include "analyzer/timeline/chunks.h"
#include "analyzer/timeline/walk.h"

struct stepper {
	const struct focus *focus;
	change_list changes; /* of the chunk in hand */
	size_t at;	     /* in `changes`; or, at an edge, in `stretches` */
	size_t resume_at;
	enum {
		STEPPER_SEEKING,
		STEPPER_OPENING,
		STEPPER_WALKING,
		STEPPER_CLOSING,
		STEPPER_DONE
	} phase;
	bool has_all_chunks, is_damaged;
	int64_t now;

	struct change *stretches; /* each CPU's, and then each thread's */
	size_t stretch_count;
	struct step steps[WALK_MAX_STEPS];
};

/* Borrows the focus. */
struct stepper *stepper_new(const struct focus *focus);
void stepper_free(struct stepper *stepper);
DEFINE_AUTO(stepper)

/* Passes over changes that come before the window, such as a keyframe's. */
void stepper_skip(struct stepper *stepper, const struct change *changes, size_t count);
/* Hands it the next chunk, or the one that does not exist. Call it once stepper_next() is 0. */
void stepper_give(struct stepper *stepper, const struct packed_chunk *chunk);
/* The number of steps now in stepper->steps. 0: it has ended, or needs a chunk. */
size_t stepper_next(struct stepper *stepper);

static inline bool stepper_has_ended(const struct stepper *stepper)
{
	return stepper->phase == STEPPER_DONE || stepper->is_damaged;
}
