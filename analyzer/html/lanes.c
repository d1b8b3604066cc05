/*
 * Writes the rows of the page's timeline. Each row, a "lane", is a flat list of numbers: its start
 * time, and then "dur, code, other" for each stretch. page/model/lanes.js decodes them.
 *
 * If there are too many stretches for a page, consecutive ones shorter than `grain_ns` are summed
 * into a "blend", written as "-dur, running, runnable, io, unknown". A first walk counts the
 * stretches by length to find the smallest grain that fits, and a second walk writes them.
 *
 * A CPU's lane has the same form as a thread's. The scope's threads are written as running, other
 * work as runnable and idle time as sleeping, and `other` is the thread that ran.
 */
#include "analyzer/derive/buckets.h"
#include "analyzer/derive/focus.h"
#include "analyzer/html/data.h"
#include "analyzer/store/query.h"
#include "analyzer/timeline/walk.h"
#include "common/base/array.h"
#include "common/base/workers.h"

#define MAX_SEGMENTS 400000
/* A blend takes about this many times the room of a stretch. */
#define BLEND_COST 2
#define POWERS 63
#define DELAY_BUCKETS 1000

enum {
	SOURCE_SHIFT = 4,
	FLAGS_SHIFT = 7, /* CHANGE_CUT, at either end; and CHANGE_WOKEN */
	CPU_SHIFT = 9,
	SITE_SHIFT = 23
};

struct lane {
	bool is_shown;
	struct buffer numbers;
	int64_t blend[ACTIVITY_COUNT], blend_ns, blend_stretches;
	struct change last;	   /* the blend's latest stretch */
	struct change cpu_stretch; /* a CPU's stretch in progress */
	uint8_t idle_state;	   /* what a CPU's lane shows while no thread is on it */
};

/* The threads' lanes, or the CPUs'. Each half has walks of its own. */
struct lanes {
	struct store *store;
	const struct focus *focus;
	void (*take_steps)(void *lanes, const struct step *steps, size_t count);
	struct lane *list;
	bool is_counting;
	int64_t grain_ns;
	double counts[POWERS], sums_ns[POWERS];
	struct buckets buckets;
	uint32_t (*delays)[POWERS][2];
	int rc;
	struct error err;
};

NOINLINE static void add_number(struct lane *lane, int64_t number)
{
	buffer_add_char(&lane->numbers, ',');
	buffer_add_integer(&lane->numbers, number);
}

static void add_exact(struct lane *lane, const struct change *stretch, int64_t dur)
{
	int64_t site = state_is_blocked(stretch->state) ? MAX(stretch->detail, 0) : 0;

	add_number(lane, dur);
	add_number(lane, stretch->state | stretch->source << SOURCE_SHIFT |
				 (stretch->flags & (CHANGE_CUT | CHANGE_WOKEN)) << FLAGS_SHIFT |
				 (stretch->cpu + 1) << CPU_SHIFT | site << SITE_SHIFT);
	add_number(lane, stretch->other);
}

static void end_blend(struct lane *lane)
{
	static const uint8_t parts[] = { ACTIVITY_RUNNING, ACTIVITY_RUNNABLE, ACTIVITY_IO,
					 ACTIVITY_UNKNOWN };

	if (lane->blend_stretches == 1) {
		add_exact(lane, &lane->last, lane->blend_ns);
	} else if (lane->blend_stretches) {
		add_number(lane, -lane->blend_ns);
		for (size_t i = 0; i < LENGTH_OF(parts); i++)
			add_number(lane, lane->blend[parts[i]]);
	}
	memset(lane->blend, 0, sizeof(lane->blend));
	lane->blend_ns = lane->blend_stretches = 0;
}

static void add_stretch(struct lanes *lanes, struct lane *lane, const struct change *stretch,
			unsigned cut, int64_t end_ts)
{
	int64_t dur = end_ts - stretch->ts;

	/* A thread's stretch of no length still counts as one, unless stretches are blended anyway.
	 */
	if (!lane->is_shown || stretch->state == STATE_NONE ||
	    (!dur && (!stretch->utid || lanes->grain_ns)))
		return;
	if (lanes->is_counting) {
		lanes->counts[63 - __builtin_clzll(dur | 1)]++;
		lanes->sums_ns[63 - __builtin_clzll(dur | 1)] += (double)dur;
		return;
	}
	if (!lane->numbers.size)
		buffer_add_integer(&lane->numbers, stretch->ts - lanes->focus->origin_ts);
	if (dur >= lanes->grain_ns) {
		end_blend(lane);
		lane->last = *stretch;
		lane->last.flags |= cut;
		add_exact(lane, &lane->last, dur);
		return;
	}
	lane->blend[change_activity(stretch)] += dur;
	lane->blend_ns += dur;
	lane->blend_stretches++;
	lane->last = *stretch;
	lane->last.flags |= cut;
	if (lane->blend_ns >= lanes->grain_ns)
		end_blend(lane);
}

/* Ends the CPU's stretch, and begins one for `utid`, which is 0 if no thread is on the CPU. */
static void switch_cpu_to(struct lanes *lanes, int cpu, int64_t ts, uint32_t utid)
{
	struct lane *lane = &lanes->list[cpu];

	if (lane->cpu_stretch.state)
		add_stretch(lanes, lane, &lane->cpu_stretch, 0, ts);
	lane->cpu_stretch = (struct change){
		.ts = ts,
		.other = utid,
		.cpu = (int16_t)cpu,
		.state = !utid					? lane->idle_state
			 : lanes->focus->threads[utid].selected ? STATE_RUNNING
								: STATE_RUNNABLE,
	};
}

FLATTEN static void take_cpu_steps(void *state, const struct step *steps, size_t count)
{
	struct lanes *lanes = state;

	EACH_STEP(step, steps, count) {
		const struct change *from = &step->from, *to = &step->to;

		if (unlikely(!to->utid)) {
			lanes->list[to->cpu].idle_state = to->state == STATE_CPU_KNOWN
								  ? STATE_SLEEPING
							  : to->state == STATE_NONE ? STATE_NONE
										    : STATE_UNKNOWN;
			switch_cpu_to(lanes, to->cpu, to->ts,
				      lanes->list[to->cpu].cpu_stretch.other);
		}
		if (from->state == STATE_RUNNING &&
		    lanes->list[from->cpu].cpu_stretch.other == to->utid)
			switch_cpu_to(lanes, from->cpu, to->ts, 0);
		if (to->state == STATE_RUNNING)
			switch_cpu_to(lanes, to->cpu, to->ts, to->utid);
	}
}

static void count_delay(struct lanes *lanes, const struct step *step)
{
	size_t bucket = MIN(
		(size_t)(MAX(step->from.ts - lanes->buckets.start_ts, 0) / lanes->buckets.width),
		lanes->buckets.count - 1);

	lanes->delays[bucket][63 - __builtin_clzll(step_duration(step) | 1)]
		     [!(step->from.flags & CHANGE_WOKEN)]++;
}

FLATTEN static void take_thread_steps(void *state, const struct step *steps, size_t count)
{
	struct lanes *lanes = state;

	EACH_STEP(step, steps, count) {
		const struct change *to = &step->to;

		if (!to->utid || to->state == STATE_MOVED)
			continue;
		add_stretch(lanes, &lanes->list[to->utid], &step->from, to->flags & CHANGE_CUT,
			    to->ts);
		if (lanes->is_counting && lanes->buckets.count && step_ends_delay(step) &&
		    lanes->focus->threads[to->utid].selected)
			count_delay(lanes, step);
	}
}

static void walk(void *argument)
{
	struct lanes *lanes = argument;

	if (lanes->rc == 0)
		lanes->rc = walk_all(lanes->store, focus_window(lanes->focus), lanes->take_steps,
				     lanes, &lanes->err);
}

static int64_t choose_grain(const struct lanes *lanes)
{
	double longer = 0, shorter = 0, shorter_ns = 0;

	for (int power = 0; power < POWERS; power++)
		longer += lanes->counts[power];
	for (int power = 0; power < POWERS - 1; power++) {
		/* A blend ends when it reaches the grain, or when a long stretch follows it. */
		double blends = MIN(shorter, shorter_ns / (double)(1LL << power) + longer);

		if (longer + BLEND_COST * blends <= MAX_SEGMENTS)
			return power ? 1LL << power : 0;
		longer -= lanes->counts[power];
		shorter += lanes->counts[power];
		shorter_ns += lanes->sums_ns[power];
	}
	return INT64_MAX;
}

static void write_lanes(struct buffer *out, const char *name, struct lane *list, size_t count)
{
	buffer_printf(out, ",\n\"%s\":{", name);
	for (size_t i = 0; i < count; i++) {
		end_blend(&list[i]);
		if (list[i].numbers.size) {
			buffer_printf(out, "%s\"%zu\":[",
				      out->data[out->size - 1] == '{' ? "" : ",\n", i);
			buffer_add(out, list[i].numbers.data, list[i].numbers.size);
			buffer_add_char(out, ']');
		}
		buffer_cleanup(&list[i].numbers);
	}
	buffer_add_char(out, '}');
}

static void write_delays(struct buffer *out, const struct lanes *lanes)
{
	buffer_add_text(out, ",\n\"delays\":[");
	for (size_t at = 0; at < lanes->buckets.count * POWERS; at++) {
		const uint32_t *counts = lanes->delays[at / POWERS][at % POWERS];

		if (counts[0] || counts[1])
			buffer_printf(out, "%s[%zu,%zu,%u,%u]",
				      out->data[out->size - 1] == '[' ? "" : ",", at / POWERS,
				      at % POWERS, counts[0], counts[1]);
	}
	buffer_add_char(out, ']');
}

int html_add_lanes(struct buffer *out, struct store *store, struct error *err)
{
	const struct focus *focus = focus_of(store);
	AUTO(mem)
	struct lane *threads = mem_new(focus->utid_limit, sizeof(*threads)),
		    *cpus = mem_new(focus->cpu_limit, sizeof(*cpus));
	AUTO(mem) uint32_t(*delays)[POWERS][2] = mem_new(DELAY_BUCKETS, sizeof(*delays));
	/* The buckets are those of the table concurrency. */
	struct lanes halves[] = {
		{ store, focus, take_thread_steps, threads, true, .delays = delays,
		  .buckets =
			  buckets_round(focus->wall_start_ts, focus->wall_end_ts, DELAY_BUCKETS) },
		{ store, focus, take_cpu_steps, cpus, .is_counting = true },
	};
	AUTO(query) struct query *shown = NULL;
	int rc = query_open(store, "SELECT utid FROM shown_thread", &shown, err);

	while (rc >= 0 && (rc = query_next(shown, err)) > 0) {
		uint32_t utid = (uint64_t)query_integer(shown, 0) % focus->utid_limit;

		threads[utid].is_shown = focus->threads[utid].selected;
	}
	for (uint32_t cpu = 0; cpu < focus->cpu_limit; cpu++)
		cpus[cpu].is_shown = true;
	if (rc < 0)
		return rc;
	workers_run_each(walk, halves, 2, sizeof(*halves));
	for (int power = 0; power < POWERS; power++) {
		halves[0].counts[power] += halves[1].counts[power];
		halves[0].sums_ns[power] += halves[1].sums_ns[power];
	}
	halves[0].grain_ns = halves[1].grain_ns = choose_grain(halves);
	halves[0].is_counting = halves[1].is_counting = false;
	workers_run_each(walk, halves, 2, sizeof(*halves));
	buffer_printf(out, "\"grain_ns\":%lld", (long long)halves->grain_ns);
	write_lanes(out, "lanes", threads, focus->utid_limit);
	write_lanes(out, "cpu_lanes", cpus, focus->cpu_limit);
	write_delays(out, halves);

	const struct lanes *failed = &halves[halves[0].rc == 0];

	*err = failed->err;
	return failed->rc;
}
