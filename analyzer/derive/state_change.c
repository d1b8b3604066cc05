/*
 * _state_change is a virtual table of the focus's steps. It is computed as it is read, so the first
 * rows of millions cost no more than they do in a small recording.
 */
#include "analyzer/derive/internal.h"
#include "analyzer/timeline/walk.h"

enum {
	TS,
	UTID,
	FROM_STATE,
	STATE,
	CPU,
	WAKER,
	SOURCE,
	RUNNING,
	ACTIVE
};

struct reader {
	const struct focus *focus;
	struct walk *walk;
	const struct step *steps, *step;
	int left;
	int64_t running, active;
};

static int open_reader(void *cursor, struct store *store,
		       const struct virtual_bounds *bounds UNUSED, struct error *err)
{
	struct reader *reader = cursor;

	reader->focus = focus_of(store);
	return reader->focus ? walk_open(store, focus_window(reader->focus), &reader->walk, err)
			     : 0;
}

static void close_reader(void *cursor)
{
	walk_free(((struct reader *)cursor)->walk);
}

/* Steps at the window's edges are not real changes. They update the counts, and get no row. */
static bool is_shown(struct reader *reader, const struct step *step)
{
	if (!reader->focus->threads[step->to.utid].selected || step->to.state == STATE_MOVED)
		return false;
	reader->running += step_change_in(step, STATE_RUNNING);
	reader->active += state_is_active(step->to.state) - state_is_active(step->from.state);
	return !(step->to.flags & CHANGE_CUT) ||
	       (step->from.state != STATE_NONE && step->to.state != STATE_NONE);
}

static int advance(void *cursor, struct error *err)
{
	struct reader *reader = cursor;

	do {
		if (!reader->left && reader->walk)
			reader->left = walk_next(reader->walk, &reader->steps, err);
		if (reader->left <= 0)
			return reader->left;
		reader->step = reader->steps++;
		reader->left--;
	} while (!is_shown(reader, reader->step));
	return 1;
}

static struct virtual_value read_column(const void *cursor, int column)
{
	const struct reader *reader = cursor;
	const struct change *to = &reader->step->to;
	bool was_woken = to->flags & CHANGE_WOKEN;
	const int64_t numbers[] = { [TS] = to->ts,
				    [UTID] = to->utid,
				    [CPU] = to->cpu,
				    [WAKER] = was_woken && to->source == WAKE_TASK
						      ? (int64_t)to->other
						      : -1,
				    [RUNNING] = reader->running,
				    [ACTIVE] = reader->active };

	if (column == FROM_STATE)
		return (struct virtual_value){ .text = state_name(reader->step->from.state) };
	if (column == STATE)
		return (struct virtual_value){ .text = to->state ? state_name(to->state)
								 : left_name(to->left) };
	if (column == SOURCE)
		return (struct virtual_value){ .text = was_woken ? wake_source_name(to->source)
								 : NULL };
	return (struct virtual_value){ .integer = numbers[column],
				       .is_integer = numbers[column] >= 0 };
}

const struct virtual_table state_change_table = {
	.name = "_state_change",
	.columns = "ts, utid, from_state, state, cpu, waker_utid, wake_source, running, active",
	.cursor_size = sizeof(struct reader),
	.open = open_reader,
	.next = advance,
	.value = read_column,
	.cleanup = close_reader,
};
