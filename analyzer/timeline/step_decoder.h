/* Turns a timeline's chunks into steps. It reads no database, so it can run on any thread. */
#pragma once

#include "analyzer/timeline/chunks.h"
#include "analyzer/timeline/walk.h"

struct step_decoder {
	struct window window;
	change_list changes; /* of the current chunk */
	size_t at;	     /* in `changes`; or, at an edge, in `stretches` */
	size_t resume_at;    /* the first of `changes` that is in the window */
	enum {
		DECODER_SEEKING,
		DECODER_OPENING,
		DECODER_WALKING,
		DECODER_CLOSING,
		DECODER_DONE
	} phase;
	bool has_all_chunks, is_damaged;
	int64_t now;

	struct change *stretches; /* each CPU's, and then each thread's */
	size_t stretch_count;
	struct step steps[WALK_MAX_STEPS];
};

struct step_decoder *step_decoder_new(const struct window *window);
void step_decoder_free(struct step_decoder *decoder);
DEFINE_AUTO(step_decoder)

/* Passes over changes that come before the window, such as a keyframe's. */
void step_decoder_skip(struct step_decoder *decoder, const struct change *changes, size_t count);
/* After a skip to within the window: goes on from there, with no steps for its edge. */
void step_decoder_resume(struct step_decoder *decoder);
/*
 * Call it with the next chunk whenever step_decoder_next() returns 0. A chunk whose `exists` is
 * false ends the timeline.
 */
void step_decoder_feed(struct step_decoder *decoder, const struct packed_chunk *chunk);
/* The number of steps now in decoder->steps. 0: it has ended, or needs a chunk. */
size_t step_decoder_next(struct step_decoder *decoder);

const struct change *step_decoder_stretch(const struct step_decoder *decoder, uint32_t utid);

static inline bool step_decoder_has_ended(const struct step_decoder *decoder)
{
	return decoder->phase == DECODER_DONE || decoder->is_damaged;
}
