#include "analyzer/model/internal.h"

void stretch_insert(struct model *model, struct thread *thread, struct moment when,
		    struct change change)
{
	thread->since = moment_later(when, thread->since);
	thread->is_amendable = false;
	change.ts = thread->since.ts;
	change.utid = thread - model->threads.items;
	stretch_replace(model, thread, &change);
	if (model->phase == MODEL_RECORDING)
		timeline_insert(&model->timeline, thread->since.position, &change);
}

void stretch_mark_unknown(struct model *model, struct thread *thread, uint8_t flags)
{
	struct change unknown = { .state = STATE_UNKNOWN, .cpu = thread->cpu, .flags = flags };

	/* A wake-up stays a fact, though what followed it is unknown. */
	if (!thread->is_amendable || (thread->current.flags & CHANGE_WOKEN)) {
		unknown.flags |= CHANGE_CUT;
		stretch_insert(model, thread, thread->since, unknown);
		return;
	}
	thread->current.state = STATE_UNKNOWN;
	thread->current.flags |= flags;
	thread->current.detail = 0;
	stretch_amend(model, thread);
}

void stretch_apply_losses(struct model *model, struct thread *thread,
			  const struct wake_cause *waker)
{
	struct change before = thread->current;

	if (thread->cpu < 0 || !(state_is_blocked(before.state) || state_is_queued(before.state)))
		return;

	const struct cpu *cpu = &model->cpus.items[thread->cpu];
	size_t first = MIN(thread->losses, cpu->losses.count);

	/* The stretch may have begun within a loss that was already known. */
	if (first) {
		const struct gap *known = &model->gaps.items[cpu->losses.items[first - 1]];

		first -= known->to.ts == NO_TS || known->to.ts > thread->since.ts;
	}
	if (first == cpu->losses.count)
		return;

	struct moment from = model->gaps.items[cpu->losses.items[first]].from;
	struct moment to = model->gaps.items[cpu->losses.items[cpu->losses.count - 1]].to;

	thread->has_early_wake = false;
	thread->losses = cpu->losses.count;
	stretch_insert(
		model, thread, from,
		(struct change){ .state = STATE_UNKNOWN, .cpu = thread->cpu, .flags = CHANGE_CUT });
	if (waker && state_is_blocked(before.state) && to.ts != NO_TS)
		stretch_insert(model, thread, to,
			       (struct change){ .state = before.state,
						.cpu = thread->cpu,
						.source = waker->source,
						.other = waker->other,
						.context = waker->context,
						.flags = CHANGE_CUT });
}

void stretch_doubt_queue(struct model *model, struct thread *thread, bool may_have_moved)
{
	if (state_is_queued(thread->current.state) &&
	    model->now - thread->since.ts > MAX_PLACING_NS &&
	    (may_have_moved ||
	     (thread->cpu >= 0 && model->cpus.items[thread->cpu].state == STATE_NONE)))
		stretch_mark_unknown(model, thread, 0);
}

void stretch_doubt_all_waits(struct model *model)
{
	ARRAY_EACH(thread, model->threads) {
		unsigned state = thread->current.state;

		if (!thread->is_dead && (state_is_blocked(state) || state_is_queued(state)))
			stretch_begin(model, thread,
				      (struct change){ .state = STATE_UNKNOWN,
						       .cpu = thread->cpu,
						       .flags = CHANGE_CUT });
	}
}
