#include "tests/unit/analyzer/timeline/sample.h"

#include "analyzer/timeline/chunks.h"

#define CPUS 4
#define THREADS 300
#define UTID_BASE 1000 /* as in a database's second recording */
#define ORIGIN_TS 5000

/* `states` has each CPU's and then each thread's. One in five changes is of the first ten threads.
 */
static struct change random_change(uint64_t *seed, int64_t ts, uint8_t *states)
{
	uint32_t place = random_below(seed, random_below(seed, 5) ? CPUS + THREADS : CPUS + 10);

	if (place >= CPUS + THREADS - SAMPLE_QUIET_THREADS && states[place] &&
	    (place == CPUS + THREADS - 1 || random_below(seed, 400)))
		place = CPUS;

	struct change change = { .ts = ts, .cpu = (int16_t)place };

	if (place < CPUS) {
		change.state = states[place] = STATE_CPU_KNOWN + random_below(seed, 3);
		return change;
	}
	change.utid = place - CPUS + 1;
	change.cpu = (int16_t)random_below(seed, CPUS);
	change.state = random_below(seed, STATE_MOVED + 1);
	/* Only a thread that waits can move, and only a living one can end. */
	if ((change.state == STATE_MOVED && states[place] <= STATE_RUNNING) ||
	    !(change.state || states[place]))
		change.state = STATE_RUNNABLE;
	if (change.state != STATE_MOVED)
		states[place] = change.state;
	if (state_is_blocked(change.state)) {
		change.source = random_below(seed, WAKE_SOURCE_COUNT);
		change.other = random_below(seed, THREADS);
		change.context = change.source == WAKE_IRQ ? random_below(seed, 1000) : 0;
	}
	return change;
}

static void add_changes(change_list *changes, uint64_t *seed, size_t count)
{
	uint8_t states[CPUS + THREADS] = { 0 };
	int64_t ts = ORIGIN_TS;

	for (; count; count--, ts += (int64_t)random_below(seed, 3))
		*ARRAY_PUSH(*changes) = random_change(seed, ts, states);
	for (uint32_t place = 0; place < CPUS + THREADS; place++)
		if (states[place])
			*ARRAY_PUSH(*changes) =
				(struct change){ ts + 1, place < CPUS ? 0 : place - CPUS + 1,
						 .cpu = (int16_t)(place % CPUS) };
}

static void write_changes(struct sample *sample, uint64_t *seed, size_t patchable)
{
	AUTO(chunk_writer) struct chunk_writer *writer = chunk_writer_new(sample->store, 2);
	AUTO(timeline) struct timeline whole = { 0 };
	struct timeline *timeline = &whole;
	AUTO(array) ARRAY(struct patch) corrections = { 0 };
	struct error error;

	timeline->sink = chunk_writer_sink(writer);
	ARRAY_EACH(change, sample->changes) {
		bool is_edge = timeline->count % TIMELINE_CHUNK == 0;
		uint64_t fate =
			change < sample->changes.items + patchable ? random_below(seed, 50) : 50;

		if (fate == 0 || (is_edge && fate < 40)) {
			timeline_insert(timeline, timeline->count, change);
		} else if (fate == 1) {
			*ARRAY_PUSH(corrections) =
				(struct patch){ timeline->count, false, *change };
			timeline_add(timeline,
				     &(struct change){ change->ts, 1, .state = STATE_UNKNOWN });
		} else {
			timeline_add(timeline, change);
		}
	}
	ARRAY_EACH(patch, corrections)
		timeline_replace(timeline, patch->position, &patch->change);
	timeline_flush(timeline);
	ASSERT_INT(chunk_writer_finish(writer, &error), 0);
}

struct sample sample_make(uint64_t seed, size_t count)
{
	struct sample sample = { .scratch = scratch_make() };

	sample.store = scratch_create(sample.scratch.path);
	add_changes(&sample.changes, &seed, count);
	write_changes(&sample, &seed, count);
	ARRAY_EACH(change, sample.changes) {
		change->utid += change->utid ? UTID_BASE : 0;
		change->other += change->other ? UTID_BASE : 0;
	}

	int64_t last_ts = sample.changes.items[sample.changes.count - 1].ts;

	sample.window = (struct window){ 2,
					 ORIGIN_TS,
					 last_ts,
					 ORIGIN_TS,
					 last_ts,
					 UTID_BASE + 1,
					 UTID_BASE + THREADS + 1,
					 .cpu_limit = CPUS };
	return sample;
}

void sample_cleanup(struct sample *sample)
{
	store_free(sample->store);
	scratch_cleanup(&sample->scratch);
	free(sample->changes.items);
}

struct window sample_window(const struct sample *sample, uint64_t *seed)
{
	struct window window = sample->window;

	window.start_ts += (int64_t)random_below(seed, window.last_ts - window.origin_ts);
	window.end_ts = window.start_ts + 1 + (int64_t)random_below(seed, 20000);
	window.end_ts = MIN(window.end_ts, window.last_ts);
	return window;
}

static void add_step(void *state, const struct step *batch, size_t size)
{
	step_list *steps = state;

	EACH_STEP(step, batch, size) {
		*ARRAY_PUSH(*steps) = *step;
	}
}

step_list sample_walk(const struct sample *sample, struct window window)
{
	step_list steps = { 0 };
	struct error error;

	ASSERT_INT(walk_all(sample->store, window, add_step, &steps, &error), 0);
	return steps;
}

bool changes_are_equal(const struct change *a, const struct change *b, size_t count)
{
	for (; count; count--, a++, b++)
		if (a->ts != b->ts || a->utid != b->utid || a->other != b->other ||
		    a->cpu != b->cpu || a->detail != b->detail || a->state != b->state ||
		    a->left != b->left || a->source != b->source || a->flags != b->flags ||
		    a->context != b->context)
			return false;
	return true;
}
