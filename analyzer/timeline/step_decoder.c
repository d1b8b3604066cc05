#include "analyzer/timeline/step_decoder.h"

struct stepper *stepper_new(const struct focus *focus)
{
	struct stepper *stepper = mem_new_apart(1, sizeof(*stepper));

	stepper->focus = focus;
	stepper->stretch_count = (size_t)focus->cpu_limit + focus->utid_limit - focus->first_utid;
	stepper->stretches = mem_new_apart(stepper->stretch_count, sizeof(*stepper->stretches));
	return stepper;
}

void stepper_free(struct stepper *stepper)
{
	if (!stepper)
		return;
	free(stepper->changes.items);
	free(stepper->stretches);
	free(stepper);
}

/* Added to a utid, it gives the place of the thread's stretch. */
static inline size_t utid_shift(const struct focus *focus)
{
	return (size_t)focus->cpu_limit - focus->first_utid;
}

static inline size_t place_of(const struct change *change, size_t shift)
{
	return change->utid ? change->utid + shift : (size_t)change->cpu;
}

void stepper_skip(struct stepper *stepper, const struct change *changes, size_t count)
{
	size_t shift = utid_shift(stepper->focus);

	for (size_t i = 0; i < count; i++) {
		struct change *stretch = &stepper->stretches[place_of(&changes[i], shift)];

		if (changes[i].state == STATE_MOVED)
			stretch->cpu = changes[i].cpu;
		else
			*stretch = changes[i];
	}
}

void stepper_give(struct stepper *stepper, const struct packed_chunk *chunk)
{
	stepper->at = 0;
	stepper->has_all_chunks = !chunk->exists;
	stepper->is_damaged |= !chunk_unpack(chunk, stepper->focus, &stepper->changes);
}

static void seek(struct stepper *stepper)
{
	const change_list *changes = &stepper->changes;
	size_t before = 0;

	while (before < changes->count && changes->items[before].ts < stepper->focus->start_ts)
		before++;
	stepper_skip(stepper, changes->items, before);
	if (before < changes->count) {
		stepper->resume_at = before;
		stepper->phase = STEPPER_OPENING;
	} else {
		stepper->at = before;
	}
}

static size_t cross_edge(struct stepper *stepper)
{
	bool is_opening = stepper->phase == STEPPER_OPENING;
	size_t count = 0;

	for (; stepper->at < stepper->stretch_count && count < WALK_MAX_STEPS; stepper->at++) {
		struct change *stretch = &stepper->stretches[stepper->at];
		struct change none = { .ts = is_opening ? stepper->focus->start_ts
							: stepper->focus->end_ts,
				       .utid = stretch->utid,
				       .cpu = stretch->cpu,
				       .flags = CHANGE_CUT };

		if (stretch->state == STATE_NONE)
			continue;
		if (is_opening) {
			stretch->ts = none.ts;
			stretch->flags = CHANGE_CUT;
			stretch->left = 0;
		}
		stepper->steps[count++] = is_opening ? (struct step){ none, *stretch }
						     : (struct step){ *stretch, none };
	}
	if (stepper->at == stepper->stretch_count) {
		stepper->phase++;
		stepper->at = stepper->resume_at;
		stepper->now = stepper->focus->start_ts;
	}
	return count;
}

static size_t take_steps(struct stepper *stepper)
{
	const struct focus *focus = stepper->focus;
	const struct change *changes = stepper->changes.items, *change = changes + stepper->at;
	const struct change *end =
		changes + MIN(stepper->changes.count, stepper->at + WALK_MAX_STEPS);
	struct change *stretches = stepper->stretches;
	struct step *step = stepper->steps;
	size_t shift = utid_shift(focus);
	int64_t now = stepper->now, last_ts = focus->end_ts - (focus->end_ts < focus->last_ts);

	for (; change < end && change->ts <= last_ts; change++) {
		struct change *stretch = &stretches[place_of(change, shift)];

		if (unlikely(change->ts < now)) {
			stepper->is_damaged = true;
			return 0;
		}
		now = change->ts;
		*step = (struct step){ *stretch, *change };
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
	stepper->now = now;
	stepper->at = change - changes;
	if (change < end) {
		stepper->phase = STEPPER_CLOSING;
		stepper->at = 0;
	}
	return step - stepper->steps;
}

size_t stepper_next(struct stepper *stepper)
{
	size_t count = 0;

	while (!count && !stepper_has_ended(stepper)) {
		if (stepper->phase == STEPPER_OPENING || stepper->phase == STEPPER_CLOSING) {
			count = cross_edge(stepper);
		} else if (stepper->has_all_chunks) {
			stepper->at = stepper->resume_at = 0;
			stepper->phase++;
		} else if (stepper->at >= stepper->changes.count) {
			break;
		} else if (stepper->phase == STEPPER_SEEKING) {
			seek(stepper);
		} else {
			count = take_steps(stepper);
		}
	}
	return count;
}
