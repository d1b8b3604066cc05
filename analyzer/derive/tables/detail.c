/* Joins a thread's wait, its time in the queue and its time on a CPU into a row of _timeslice. */
#include "analyzer/derive/tables/tables.h"
#include "analyzer/ingest/event.h"
#include "analyzer/store/rows.h"

#define ABSENT (-1)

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

enum woken {
	NOT_WOKEN,
	WOKEN,
	WOKEN_CUT,
	WOKEN_UNSEEN,
};

struct timeslice {
	int64_t waited, queued;
	uint32_t waker;
	uint16_t site;
	uint8_t wait_state, queued_state, woken, source;
	bool is_whole_delay;
};

struct detail {
	const struct focus *focus;
	struct rows *rows;
	struct timeslice *timeslices; /* the rows in progress, by utid - first_utid */
};

static const struct timeslice no_timeslice = { .waited = ABSENT, .queued = ABSENT };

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
	rows_integer(rows, ran ? step->from.ts : step->to.ts);
	rows_integer_if(rows, ran, step_duration(step));
	rows_integer_if(rows, timeslice->queued != ABSENT, timeslice->queued);
	rows_integer_if(rows, timeslice->waited != ABSENT, timeslice->waited);
	rows_id(rows, timeslice->waker);
	rows_integer(rows, code);
	*timeslice = no_timeslice;
}

static void set_cause(struct timeslice *timeslice, const struct change *change)
{
	timeslice->source = change->source;
	timeslice->waker = change->source == WAKE_TASK ? change->other : 0;
}

/* Adds the stretch that the step ends to the row. Returns whether the row continues. */
static bool take_stretch(struct timeslice *timeslice, const struct step *step)
{
	const struct change *from = &step->from, *to = &step->to;

	if (from->state == STATE_RUNNING)
		return false;
	if (state_is_queued(from->state)) {
		timeslice->queued = step_duration(step);
		timeslice->queued_state = from->state;
		timeslice->is_whole_delay = step_ends_delay(step);
		if (from->flags & CHANGE_WOKEN) {
			timeslice->woken = step_ends_delay(step) ? WOKEN : WOKEN_CUT;
			set_cause(timeslice, from);
		}
		return to->state == STATE_RUNNING;
	}
	/* Next to a cut, a stretch of no length is an artefact. */
	if (!step_duration(step) && from->state == STATE_UNKNOWN && !(from->flags & CHANGE_NO_WAKE))
		return true;
	timeslice->waited = step_duration(step);
	timeslice->wait_state = from->state;
	timeslice->site = MAX(from->detail, 0);
	timeslice->woken = from->flags & CHANGE_NO_WAKE && to->state == STATE_RUNNING ? WOKEN_UNSEEN
										      : NOT_WOKEN;
	set_cause(timeslice, from);
	return to->state == STATE_RUNNING || state_is_queued(to->state);
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct detail *detail = state;
	const struct focus *focus = detail->focus;

	EACH_STEP(step, steps, count) {
		uint32_t utid = step->to.utid;

		if (!utid || step->to.state == STATE_MOVED ||
		    (focus->has_selection && !focus->threads[utid].selected))
			continue;

		struct timeslice *timeslice = &detail->timeslices[utid - focus->first_utid];

		if (step->from.state == STATE_NONE)
			*timeslice = no_timeslice;
		else if (!take_stretch(timeslice, step))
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
	.size = sizeof(struct detail),
	.begin = begin,
	.steps = take_steps,
	.finish = finish,
	.cleanup = cleanup,
};
