/* Writes each time slice as a row of _timeslice. */
#include "analyzer/derive/tables/tables.h"
#include "analyzer/derive/timeslice.h"
#include "analyzer/ingest/event.h"
#include "analyzer/store/rows.h"

/* The fields of _timeslice.code. */
enum {
	WAIT_STATE_SHIFT = 4,
	QUEUED_STATE_SHIFT = 8,
	WOKEN_SHIFT = 10,
	SOURCE_SHIFT = 12,
	WHOLE_SHIFT = 15,
	CPU_SHIFT = 16,
	PRIORITY_SHIFT = 29,
	SITE_SHIFT = 45,
};

_Static_assert(MAX_CPUS <= 1 << (PRIORITY_SHIFT - CPU_SHIFT), "a CPU's number fits");

struct detail {
	const struct focus *focus;
	struct rows *rows;
	struct timeslice *timeslices; /* the rows in progress, by utid - first_utid */
};

static int begin(void *state, struct store *store, const struct focus *focus,
		 struct error *err UNUSED)
{
	struct detail *detail = state;

	detail->focus = focus;
	detail->rows = rows_new(store, "_timeslice", "utid, ts, dur, queued, waited, waker, code");
	detail->timeslices =
		mem_new(focus->utid_limit - focus->first_utid, sizeof(struct timeslice));
	return 0;
}

/* Writes the row that the step ends. If the thread never reached a CPU, its `dur` is NULL. */
static void add_row(struct rows *rows, struct timeslice *timeslice, const struct step *step)
{
	bool ran = step->from.state == STATE_RUNNING;
	int64_t code = timeslice->wait_state << WAIT_STATE_SHIFT |
		       timeslice->queued_state << QUEUED_STATE_SHIFT |
		       timeslice->woken << WOKEN_SHIFT | timeslice->source << SOURCE_SHIFT |
		       timeslice->is_whole_delay << WHOLE_SHIFT |
		       (int64_t)timeslice->site << SITE_SHIFT;

	if (ran)
		code |= step->to.left | (int64_t)step->from.cpu << CPU_SHIFT |
			(int64_t)(step->from.detail - EVENT_NO_PRIORITY) << PRIORITY_SHIFT;
	rows_integer(rows, step->to.utid);
	rows_integer(rows, timeslice_ts(step));
	rows_integer_if(rows, ran, step_duration(step));
	rows_integer_if(rows, timeslice->queued != TIMESLICE_ABSENT, timeslice->queued);
	rows_integer_if(rows, timeslice->waited != TIMESLICE_ABSENT, timeslice->waited);
	rows_id(rows, timeslice->waker);
	rows_integer(rows, code);
	*timeslice = NO_TIMESLICE;
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct detail *detail = state;
	const struct focus *focus = detail->focus;

	EACH_STEP(step, steps, count) {
		uint32_t utid = step->to.utid;

		if (step->to.state == STATE_MOVED || !timeslice_is_kept(focus, utid))
			continue;

		struct timeslice *timeslice = &detail->timeslices[utid - focus->first_utid];

		if (timeslice_take(timeslice, step))
			add_row(detail->rows, timeslice, step);
	}
}

static int finish(void *state, struct store *store UNUSED, const struct focus *focus UNUSED,
		  struct error *err)
{
	return rows_finish(((struct detail *)state)->rows, err);
}

static void cleanup(void *state)
{
	struct detail *detail = state;

	rows_free(detail->rows);
	free(detail->timeslices);
}

const struct derivation detail_derivation = {
	.name = "detail",
	.version = 2,
	.stand_ins = timeslice_views,
	.size = sizeof(struct detail),
	.begin = begin,
	.steps = take_steps,
	.step_cost = 100,
	.finish = finish,
	.cleanup = cleanup,
};
