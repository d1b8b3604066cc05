/*
 * Reads a recording's timeline as steps, clipped to the window. Steps come in time order,
 * for every thread, selected or not, and for every CPU.
 *
 * A step ends the stretch `from` at to.ts and begins the stretch `to`. Each thread and CPU begins
 * with a step from STATE_NONE and ends with one to STATE_NONE; at an edge of the window or of the
 * recording, `to` has CHANGE_CUT. A migration is a step whose two states are STATE_MOVED, from
 * from.cpu (perhaps CHANGE_NO_CPU) to to.cpu; it also updates the `cpu` of the thread's stretch.
 * So this is right for every kind of step:
 *
 *	total[change_activity(&step->from)] += step->to.ts - step->from.ts;
 *	count[change_activity(&step->from)]--;
 *	count[change_activity(&step->to)]++;
 *
 * Among steps with one ts, only each thread's own order is defined, so read such counts only when
 * ts advances. With keyframes, a walk's time grows with the steps in its window. Its memory grows
 * with the number of threads that the recording has, dead ones too.
 */
#pragma once

#include "analyzer/model/change.h"
#include "analyzer/store/store.h"
#include "analyzer/timeline/window.h"

struct step {
	struct change from, to; /* they have the same utid, and a CPU's have the same cpu */
};

/* Declares `step`, a pointer to each in turn. */
#define EACH_STEP(step, steps, count) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
	for (const struct step *step = (steps); (step) < (steps) + (count); (step)++)

static inline int64_t step_duration(const struct step *step)
{
	return step->to.ts - step->from.ts;
}

/* 1 if the step enters that state, -1 if it leaves it, else 0. */
static inline int step_change_in(const struct step *step, enum state state)
{
	return (step->to.state == state) - (step->from.state == state);
}

/* Whether the step ends a whole wait for a CPU: what latency statistics count. */
static inline bool step_ends_delay(const struct step *step)
{
	return step->to.state == STATE_RUNNING && state_is_queued(step->from.state) &&
	       !((step->from.flags | step->to.flags) & CHANGE_CUT);
}

#define WALK_MAX_STEPS 256 /* in a batch, which then fits in the first-level cache */

struct walk;

int walk_open(struct store *store, struct window window, struct walk **out, struct error *err);
/*
 * The same steps, but it may leave out some that are before `ts`. A thread's first step need not be
 * from STATE_NONE then.
 */
int walk_open_before(struct store *store, struct window window, int64_t ts, struct walk **out,
		     struct error *err);
/*
 * Once a walk follows some threads, it passes over the chunks in which they all stay as they are.
 * The steps of other threads and of CPUs then mean nothing, and a migration may be left out.
 */
void walk_follow(struct walk *walk, uint32_t utid);
void walk_free(struct walk *walk);
DEFINE_AUTO(walk)

/* The number of steps in *steps, valid until the next call. 0: no more. Negative: see err. */
int walk_next(struct walk *walk, const struct step **steps, struct error *err);

/*
 * Calls `take` with each batch of the steps before `ts` in turn. A later call goes on from there.
 * It does not mix with walk_next().
 */
int walk_until(struct walk *walk, int64_t ts,
	       void (*take)(void *state, const struct step *steps, size_t count), void *state,
	       struct error *err);
/* Opens a walk, and calls `take` with each batch of its steps in turn. */
int walk_all(struct store *store, struct window window,
	     void (*take)(void *state, const struct step *steps, size_t count), void *state,
	     struct error *err);
