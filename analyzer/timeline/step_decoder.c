#include "analyzer/timeline/step_decoder.h"

struct step_decoder *step_decoder_new(const struct window *window)
{
	struct step_decoder *decoder = mem_new_apart(1, sizeof(*decoder));

	decoder->window = *window;
	decoder->stretch_count =
		(size_t)window->cpu_limit + window->utid_limit - window->first_utid;
	decoder->stretches = mem_new_apart(decoder->stretch_count, sizeof(*decoder->stretches));
	return decoder;
}

void step_decoder_free(struct step_decoder *decoder)
{
	if (!decoder)
		return;
	free(decoder->changes.items);
	free(decoder->stretches);
	free(decoder);
}

/* Added to a utid, it gives the place of the thread's stretch. */
static inline size_t utid_shift(const struct window *window)
{
	return (size_t)window->cpu_limit - window->first_utid;
}

static inline size_t place_of(const struct change *change, size_t shift)
{
	return change->utid ? change->utid + shift : (size_t)change->cpu;
}

const struct change *step_decoder_stretch(const struct step_decoder *decoder, uint32_t utid)
{
	return &decoder->stretches[utid + utid_shift(&decoder->window)];
}

void step_decoder_skip(struct step_decoder *decoder, const struct change *changes, size_t count)
{
	size_t shift = utid_shift(&decoder->window);

	for (size_t i = 0; i < count; i++) {
		struct change *stretch = &decoder->stretches[place_of(&changes[i], shift)];

		if (changes[i].state == STATE_MOVED)
			stretch->cpu = changes[i].cpu;
		else
			*stretch = changes[i];
	}
}

static void cut_at(struct change *stretch, int64_t ts)
{
	stretch->ts = ts;
	stretch->flags = CHANGE_CUT;
	stretch->left = 0;
}

void step_decoder_resume(struct step_decoder *decoder)
{
	for (size_t i = 0; i < decoder->stretch_count; i++)
		if (decoder->stretches[i].ts < decoder->window.start_ts)
			cut_at(&decoder->stretches[i], decoder->window.start_ts);
	decoder->phase = DECODER_WALKING;
	decoder->now = decoder->window.start_ts;
}

void step_decoder_feed(struct step_decoder *decoder, const struct packed_chunk *chunk)
{
	decoder->at = 0;
	decoder->has_all_chunks = !chunk->exists;
	decoder->is_damaged |= !chunk_unpack(chunk, &decoder->window, &decoder->changes);
}

static void seek(struct step_decoder *decoder)
{
	const change_list *changes = &decoder->changes;
	size_t before = 0;

	while (before < changes->count && changes->items[before].ts < decoder->window.start_ts)
		before++;
	step_decoder_skip(decoder, changes->items, before);
	if (before < changes->count) {
		decoder->resume_at = before;
		decoder->phase = DECODER_OPENING;
	} else {
		decoder->at = before;
	}
}

static size_t take_edge_steps(struct step_decoder *decoder)
{
	bool is_opening = decoder->phase == DECODER_OPENING;
	size_t count = 0;

	for (; decoder->at < decoder->stretch_count && count < WALK_MAX_STEPS; decoder->at++) {
		struct change *stretch = &decoder->stretches[decoder->at];
		struct change none = { .ts = is_opening ? decoder->window.start_ts
							: decoder->window.end_ts,
				       .utid = stretch->utid,
				       .cpu = stretch->cpu,
				       .flags = CHANGE_CUT };

		if (stretch->state == STATE_NONE)
			continue;
		if (is_opening)
			cut_at(stretch, none.ts);
		decoder->steps[count++] = is_opening ? (struct step){ none, *stretch }
						     : (struct step){ *stretch, none };
	}
	if (decoder->at == decoder->stretch_count) {
		decoder->phase++;
		decoder->at = decoder->resume_at;
		decoder->now = decoder->window.start_ts;
	}
	return count;
}

static size_t take_steps(struct step_decoder *decoder)
{
	const struct window *window = &decoder->window;
	const struct change *changes = decoder->changes.items, *change = changes + decoder->at;
	const struct change *end =
		changes + MIN(decoder->changes.count, decoder->at + WALK_MAX_STEPS);
	struct change *stretches = decoder->stretches;
	struct step *step = decoder->steps;
	size_t shift = utid_shift(window);
	int64_t now = decoder->now, last_ts = window->end_ts - (window->end_ts < window->last_ts);

	for (const struct change *ahead = change;
	     ahead < end && decoder->stretch_count > CACHED_THREADS; ahead++)
		__builtin_prefetch(&stretches[place_of(ahead, shift)]);
	for (; change < end && change->ts <= last_ts; change++) {
		struct change *stretch = &stretches[place_of(change, shift)];

		if (unlikely(change->ts < now)) {
			decoder->is_damaged = true;
			return 0;
		}
		now = change->ts;
		/* Two whole copies: a compound literal is copied field by field. */
		step->from = *stretch;
		step->to = *change;
		if (unlikely(stretch->state == STATE_NONE)) {
			if (change->state == STATE_NONE || change->state == STATE_MOVED)
				continue;
			step->from = (struct change){ now, change->utid, .cpu = change->cpu };
		}
		if (unlikely(change->state == STATE_MOVED)) {
			step->from = *change;
			step->from.cpu = stretch->cpu;
			if (stretch->state != STATE_RUNNING)
				stretch->cpu = change->cpu;
		} else {
			*stretch = *change;
		}
		step++;
	}
	decoder->now = now;
	decoder->at = change - changes;
	if (change < end) {
		decoder->phase = DECODER_CLOSING;
		decoder->at = 0;
	}
	return step - decoder->steps;
}

size_t step_decoder_next(struct step_decoder *decoder)
{
	size_t count = 0;

	while (!count && !step_decoder_has_ended(decoder)) {
		if (decoder->phase == DECODER_OPENING || decoder->phase == DECODER_CLOSING) {
			count = take_edge_steps(decoder);
		} else if (decoder->has_all_chunks) {
			decoder->at = decoder->resume_at = 0;
			decoder->phase++;
		} else if (decoder->at >= decoder->changes.count) {
			break;
		} else if (decoder->phase == DECODER_SEEKING) {
			seek(decoder);
		} else {
			count = take_steps(decoder);
		}
	}
	return count;
}
