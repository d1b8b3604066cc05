#include "analyzer/timeline/walk.h"

#include "analyzer/timeline/keyframes.h"
#include "analyzer/timeline/step_decoder.h"

#define PROGRESS_BATCHES 256

struct walk {
	struct chunk_reader reader;
	struct step_decoder *decoder;
	int64_t next_chunk;
	const struct step *rest; /* of a batch, that walk_until() stopped in */
	size_t left;
	ARRAY(uint32_t) followed;
	int64_t busy_until; /* the chunks before this one cannot be passed over */
};

void walk_free(struct walk *walk)
{
	if (!walk)
		return;
	chunk_reader_cleanup(&walk->reader);
	step_decoder_free(walk->decoder);
	free(walk->followed.items);
	free(walk);
}

int walk_open_before(struct store *store, struct window window, int64_t ts, struct walk **out,
		     struct error *err)
{
	AUTO(walk) struct walk *walk = mem_new(1, sizeof(*walk));
	AUTO(keyframe) struct keyframe keyframe = { 0 };
	int rc = chunk_reader_open(&walk->reader, store, &window, err);

	if (rc == 0)
		rc = keyframe_find(store, &window, MAX(MIN(ts, window.end_ts), window.start_ts),
				   &keyframe, err);
	if (rc < 0)
		return rc;
	walk->next_chunk = keyframe.number;
	walk->decoder = step_decoder_new(&window);
	step_decoder_skip(walk->decoder, keyframe.live.items, keyframe.live.count);
	if (keyframe.ts >= window.start_ts && keyframe.number)
		step_decoder_resume(walk->decoder);
	*out = MOVE(walk);
	return 0;
}

int walk_open(struct store *store, struct window window, struct walk **out, struct error *err)
{
	return walk_open_before(store, window, window.start_ts, out, err);
}

void walk_follow(struct walk *walk, uint32_t utid)
{
	*ARRAY_PUSH(walk->followed) = utid;
}

static int by_utid(const void *utid, const void *change)
{
	return COMPARE(*(const uint32_t *)utid, ((const struct change *)change)->utid);
}

/* Whether the stretch that each followed thread is in lasts until that later keyframe. */
static bool is_quiet_until(const struct walk *walk, const struct keyframe *keyframe)
{
	ARRAY_EACH(utid, walk->followed) {
		const struct change *stretch =
			bsearch(utid, keyframe->live.items, keyframe->live.count, sizeof(*stretch),
				by_utid);

		if (!stretch || stretch->ts >= walk->decoder->now ||
		    stretch->cpu != step_decoder_stretch(walk->decoder, *utid)->cpu)
			return false;
	}
	return true;
}

static int pass_quiet_chunks(struct walk *walk, struct error *err)
{
	struct step_decoder *decoder = walk->decoder;

	while (decoder->phase == DECODER_WALKING && walk->next_chunk >= walk->busy_until) {
		AUTO(keyframe) struct keyframe keyframe = { 0 };
		int rc = keyframe_find_next(walk->reader.store, &decoder->window, decoder->now,
					    walk->next_chunk, &keyframe, err);

		if (rc < 0)
			return rc;
		if (keyframe.number <= walk->next_chunk || !keyframe.live.count)
			walk->busy_until = INT64_MAX;
		else if (is_quiet_until(walk, &keyframe))
			walk->next_chunk = keyframe.number;
		else
			walk->busy_until = keyframe.number;
	}
	return 0;
}

static int feed_next_chunk(struct walk *walk, struct error *err)
{
	const struct packed_chunk *chunk;
	int rc = walk->followed.count ? pass_quiet_chunks(walk, err) : 0;

	if (rc >= 0)
		rc = chunk_reader_fetch(&walk->reader, walk->next_chunk, &chunk, err);
	if (rc < 0)
		return rc;
	step_decoder_feed(walk->decoder, chunk);
	walk->next_chunk++;
	return 0;
}

int walk_next(struct walk *walk, const struct step **steps, struct error *err)
{
	size_t count;

	*steps = walk->decoder->steps;
	while (!(count = step_decoder_next(walk->decoder)) &&
	       !step_decoder_has_ended(walk->decoder)) {
		int rc = feed_next_chunk(walk, err);

		if (rc < 0)
			return rc;
	}
	return walk->decoder->is_damaged ? chunks_damaged(walk->reader.store, err) : (int)count;
}

int walk_until(struct walk *walk, int64_t ts,
	       void (*take)(void *state, const struct step *steps, size_t count), void *state,
	       struct error *err)
{
	const struct window *window = &walk->decoder->window;
	struct store *store = walk->reader.store;
	int rc = (int)walk->left;

	for (size_t batches = 1; rc || (rc = walk_next(walk, &walk->rest, err)) > 0; batches++) {
		size_t count = rc;

		while (count && walk->rest[count - 1].to.ts >= ts)
			count--;
		if (count)
			take(state, walk->rest, count);
		if (batches % PROGRESS_BATCHES == 0)
			store_tell_progress(
				store, walk,
				(double)(walk->rest->to.ts - window->start_ts) /
					(double)MAX(window->end_ts - window->start_ts, 1));
		walk->rest += count;
		walk->left = rc - count;
		rc = 0;
		if (walk->left)
			break;
	}
	store_tell_progress(store, walk, -1);
	return rc;
}

int walk_all(struct store *store, struct window window,
	     void (*take)(void *state, const struct step *steps, size_t count), void *state,
	     struct error *err)
{
	AUTO(walk) struct walk *walk = NULL;
	int rc = walk_open(store, window, &walk, err);

	return walk ? walk_until(walk, INT64_MAX, take, state, err) : rc;
}
