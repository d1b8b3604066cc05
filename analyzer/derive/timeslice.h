/* Joins a thread's wait, its time in the queue and its time on a CPU. Any of them may be absent. */
#pragma once

#include "analyzer/derive/focus.h"
#include "analyzer/store/virtual_table.h"
#include "analyzer/timeline/walk.h"

#define TIMESLICE_ABSENT (-1)

enum woken {
	NOT_WOKEN,
	WOKEN,
	WOKEN_CUT,
	WOKEN_UNSEEN,
};

/* All but the time on the CPU, which is the `from` of the step that ends it. */
struct timeslice {
	int64_t waited, queued;
	uint32_t waker;
	uint16_t site;
	uint8_t wait_state, queued_state, woken, source;
	bool is_whole_delay;
};

#define NO_TIMESLICE ((struct timeslice){ .waited = TIMESLICE_ABSENT, .queued = TIMESLICE_ABSENT })

/* Without a selection, the threads beyond the scope have time slices too. */
static inline bool timeslice_is_kept(const struct focus *focus, uint32_t utid)
{
	return utid && (!focus->has_selection || focus->threads[utid].selected);
}

/* Where the time on the CPU begins, or would have. */
static inline int64_t timeslice_ts(const struct step *last)
{
	return last->from.state == STATE_RUNNING ? last->from.ts : last->to.ts;
}

static inline void timeslice_set_cause(struct timeslice *timeslice, const struct change *change)
{
	timeslice->source = change->source;
	timeslice->waker = change->source == WAKE_TASK ? change->other : 0;
}

/*
 * Takes a thread's step, other than a migration. Yields whether that ends the time slice; the
 * caller then sets it to NO_TIMESLICE.
 */
static inline bool timeslice_take(struct timeslice *timeslice, const struct step *step)
{
	const struct change *from = &step->from, *to = &step->to;

	if (from->state == STATE_RUNNING)
		return true;
	if (unlikely(from->state == STATE_NONE)) {
		*timeslice = NO_TIMESLICE;
		return false;
	}
	if (state_is_queued(from->state)) {
		timeslice->queued = step_duration(step);
		timeslice->queued_state = from->state;
		timeslice->is_whole_delay = step_ends_delay(step);
		if (from->flags & CHANGE_WOKEN) {
			timeslice->woken = step_ends_delay(step) ? WOKEN : WOKEN_CUT;
			timeslice_set_cause(timeslice, from);
		}
		return to->state != STATE_RUNNING;
	}
	/* Next to a cut, a stretch of no length is an artefact. */
	if (!step_duration(step) && from->state == STATE_UNKNOWN && !(from->flags & CHANGE_NO_WAKE))
		return false;
	timeslice->waited = step_duration(step);
	timeslice->wait_state = from->state;
	timeslice->site = MAX(from->detail, 0);
	timeslice->woken = from->flags & CHANGE_NO_WAKE && to->state == STATE_RUNNING ? WOKEN_UNSEEN
										      : NOT_WOKEN;
	timeslice_set_cause(timeslice, from);
	return !state_is_active(to->state);
}

/* The stand-ins for the views over _timeslice. */
extern const struct virtual_table *const timeslice_views[];
