/* Keeps the longest delays, each with its main culprit. A late timer counts toward a delay. */
#include "analyzer/derive/holders.h"
#include "analyzer/derive/lateness.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/store/rows.h"

#define KEPT 1000

struct delay {
	struct step step;
	struct late_timer timer;
	struct holder culprit;
	int64_t holders;
};

struct worst {
	const struct focus *focus;
	struct holders *holders;
	struct lateness lateness;
	holder_list found;
	ARRAY(struct delay) delays; /* up to twice as many as are kept */
	int64_t least_ns;
};

static int begin(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct worst *worst = state;

	*worst = (struct worst){ .focus = focus, .holders = holders_new(focus) };
	return lateness_read(&worst->lateness, store, focus, err);
}

static int64_t total_of(const struct delay *delay)
{
	return delay->timer.late_ns + step_duration(&delay->step);
}

static int longest_first(const void *left, const void *right)
{
	const struct step *a = &((const struct delay *)left)->step,
			  *b = &((const struct delay *)right)->step;
	int order = COMPARE(total_of(right), total_of(left));

	return order ? order : COMPARE(a->from.ts, b->from.ts);
}

static void keep_longest(struct worst *worst)
{
	ARRAY_SORT(worst->delays, longest_first);
	if (worst->delays.count < KEPT)
		return;
	worst->delays.count = KEPT;
	worst->least_ns = total_of(&worst->delays.items[KEPT - 1]) + 1;
}

static void add_delay(struct worst *worst, const struct step *step)
{
	struct delay delay = { .step = *step,
			       .timer = lateness_find(&worst->lateness, &step->from) };

	holders_find(worst->holders, step, &worst->found);
	ARRAY_EACH(holder, worst->found) {
		delay.holders += holder->utid != 0;
		if (holder->held_ns > delay.culprit.held_ns)
			delay.culprit = *holder;
	}
	*ARRAY_PUSH(worst->delays) = delay;
	if (worst->delays.count == 2 * (size_t)KEPT)
		keep_longest(worst);
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct worst *worst = state;

	EACH_STEP(step, steps, count) {
		if (step_ends_delay(step) &&
		    step_duration(step) + lateness_find(&worst->lateness, &step->from).late_ns >=
			    worst->least_ns &&
		    worst->focus->threads[step->to.utid].selected)
			add_delay(worst, step);
		holders_take(worst->holders, step);
	}
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct worst *worst = state;
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "worst_delay",
			 "recording_id, rank, ts, dur, utid, kind, cpu, waker_utid, "
			 "wake_source, culprit_utid, held_ns, holders, late_ns, slack_ns");

	keep_longest(worst);
	ARRAY_EACH(delay, worst->delays) {
		const struct change *from = &delay->step.from;
		bool was_woken = from->flags & CHANGE_WOKEN;

		rows_integer(rows, focus->recording_id);
		rows_integer(rows, delay - worst->delays.items + 1);
		rows_integer(rows, from->ts);
		rows_integer(rows, step_duration(&delay->step));
		rows_integer(rows, from->utid);
		rows_text(rows, was_woken ? "wakeup" : "preemption");
		rows_integer(rows, delay->step.to.cpu);
		rows_id(rows, was_woken && from->source == WAKE_TASK ? from->other : 0);
		rows_text(rows, was_woken ? wake_source_name(from->source) : NULL);
		rows_id(rows, delay->culprit.utid);
		rows_integer(rows, delay->culprit.held_ns);
		rows_integer(rows, delay->holders);
		rows_integer_if(rows, delay->timer.is_known, delay->timer.late_ns);
		rows_integer_if(rows, delay->timer.is_known, delay->timer.slack_ns);
	}
	return rows_finish(rows, err);
}

static void cleanup(void *state)
{
	struct worst *worst = state;

	holders_free(worst->holders);
	lateness_cleanup(&worst->lateness);
	free(worst->found.items);
	free(worst->delays.items);
}

const struct derivation worst_derivation = {
	.name = "worst",
	.version = 1,
	.is_large = true,
	.size = sizeof(struct worst),
	.begin = begin,
	.steps = take_steps,
	.step_cost = 12,
	.finish = finish,
	.cleanup = cleanup,
};
