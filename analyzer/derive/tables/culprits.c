/* For every delay, lists the threads that held the CPU meanwhile. */
#include "analyzer/derive/holders.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/store/rows.h"

struct culprits {
	const struct focus *focus;
	struct holders *holders;
	holder_list found;
	struct rows *rows;
};

static int begin(void *state, struct store *store, const struct focus *focus,
		 struct error *err UNUSED)
{
	*(struct culprits *)state = (struct culprits){
		.focus = focus,
		.holders = holders_new(focus),
		.rows = rows_new(store, "delay_cause", "ts, dur, utid, culprit_utid, held_ns"),
	};
	return 0;
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct culprits *culprits = state;

	EACH_STEP(step, steps, count) {
		culprits->found.count = 0;
		if (step_ends_delay(step) && culprits->focus->threads[step->to.utid].selected)
			holders_find(culprits->holders, step, &culprits->found);
		ARRAY_EACH(holder, culprits->found) {
			rows_integer(culprits->rows, step->from.ts);
			rows_integer(culprits->rows, step_duration(step));
			rows_integer(culprits->rows, step->to.utid);
			rows_id(culprits->rows, holder->utid);
			rows_integer(culprits->rows, holder->held_ns);
		}
		holders_take(culprits->holders, step);
	}
}

static int finish(void *state, struct store *store UNUSED, const struct focus *focus UNUSED,
		  struct error *err)
{
	return rows_finish(((struct culprits *)state)->rows, err);
}

static void cleanup(void *state)
{
	struct culprits *culprits = state;

	holders_free(culprits->holders);
	free(culprits->found.items);
	rows_free(culprits->rows);
}

const struct derivation culprits_derivation = {
	.name = "culprits",
	.is_large = true,
	.size = sizeof(struct culprits),
	.begin = begin,
	.steps = take_steps,
	.step_cost = 100,
	.finish = finish,
	.cleanup = cleanup,
};
