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
#include "analyzer/html/lanes.h"

#include "analyzer/derive/buckets.h"
#include "analyzer/derive/focus.h"
#include "analyzer/store/query.h"
#include "analyzer/timeline/walk.h"
#include "common/base/array.h"
#include "common/base/buffer.h"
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
	struct change first;	   /* of the blend */
	struct change cpu_stretch; /* a CPU's stretch in progress */
	uint8_t idle_state;	   /* what a CPU's lane shows while no thread is on it */
};

/* The threads' lanes, or the CPUs'. Each half is written by a walk of its own. */
struct half {
	const struct focus *focus;
	struct walk *walk; /* that is to be taken next */
	void (*take_steps)(void *half, const struct step *steps, size_t count);
	struct lane *list;
	size_t count;
	bool is_counting;
	int64_t grain_ns;
	uint64_t counts[POWERS], sums_ns[POWERS];
	struct buckets buckets;
	uint32_t (*delays)[POWERS][2];
	int rc;
	struct error err;
};

struct lanes {
	struct store *store;
	struct half threads, cpus;
	struct work_group work;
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

NOINLINE static void end_blend(struct lane *lane)
{
	static const uint8_t parts[] = { ACTIVITY_RUNNING, ACTIVITY_RUNNABLE, ACTIVITY_IO,
					 ACTIVITY_UNKNOWN };

	if (lane->blend_stretches == 1) {
		add_exact(lane, &lane->first, lane->blend_ns);
	} else if (lane->blend_stretches) {
		add_number(lane, -lane->blend_ns);
		for (size_t i = 0; i < LENGTH_OF(parts); i++)
			add_number(lane, lane->blend[parts[i]]);
	}
	memset(lane->blend, 0, sizeof(lane->blend));
	lane->blend_ns = lane->blend_stretches = 0;
}

static void add_stretch(struct half *half, struct lane *lane, const struct change *stretch,
			unsigned cut, int64_t end_ts)
{
	int64_t dur = end_ts - stretch->ts;

	/* A thread's stretch of no length still counts as one, unless stretches are blended anyway.
	 */
	if (!lane->is_shown || stretch->state == STATE_NONE ||
	    (!dur && (!stretch->utid || half->grain_ns)))
		return;
	if (half->is_counting) {
		half->counts[63 - __builtin_clzll(dur | 1)]++;
		half->sums_ns[63 - __builtin_clzll(dur | 1)] += dur;
		return;
	}
	if (!lane->numbers.size)
		buffer_add_integer(&lane->numbers, stretch->ts - half->focus->origin_ts);
	/* A long stretch is a blend of its own. */
	if (dur >= half->grain_ns)
		end_blend(lane);
	if (!lane->blend_stretches++) {
		lane->first = *stretch;
		lane->first.flags |= cut;
	}
	lane->blend[change_activity(stretch)] += dur;
	lane->blend_ns += dur;
	if (lane->blend_ns >= half->grain_ns)
		end_blend(lane);
}

/* Ends the CPU's stretch, and begins one for `utid`, which is 0 if no thread is on the CPU. */
static void switch_cpu_to(struct half *half, int cpu, int64_t ts, uint32_t utid)
{
	struct lane *lane = &half->list[cpu];

	if (lane->cpu_stretch.state)
		add_stretch(half, lane, &lane->cpu_stretch, 0, ts);
	lane->cpu_stretch = (struct change){
		.ts = ts,
		.other = utid,
		.cpu = (int16_t)cpu,
		.state = !utid				       ? lane->idle_state
			 : half->focus->threads[utid].selected ? STATE_RUNNING
							       : STATE_RUNNABLE,
	};
}

FLATTEN static void take_cpu_steps(void *state, const struct step *steps, size_t count)
{
	struct half *half = state;

	EACH_STEP(step, steps, count) {
		const struct change *from = &step->from, *to = &step->to;

		if (unlikely(!to->utid)) {
			half->list[to->cpu].idle_state = to->state == STATE_CPU_KNOWN
								 ? STATE_SLEEPING
							 : to->state == STATE_NONE ? STATE_NONE
										   : STATE_UNKNOWN;
			switch_cpu_to(half, to->cpu, to->ts, half->list[to->cpu].cpu_stretch.other);
		}
		if (from->state == STATE_RUNNING &&
		    half->list[from->cpu].cpu_stretch.other == to->utid)
			switch_cpu_to(half, from->cpu, to->ts, 0);
		if (to->state == STATE_RUNNING)
			switch_cpu_to(half, to->cpu, to->ts, to->utid);
	}
}

static void count_delay(struct half *half, const struct step *step)
{
	size_t bucket =
		MIN((size_t)(MAX(step->from.ts - half->buckets.start_ts, 0) / half->buckets.width),
		    half->buckets.count - 1);

	half->delays[bucket][63 - __builtin_clzll(step_duration(step) | 1)]
		    [!(step->from.flags & CHANGE_WOKEN)]++;
}

FLATTEN static void take_thread_steps(void *state, const struct step *steps, size_t count)
{
	struct half *half = state;

	EACH_STEP(step, steps, count) {
		const struct change *to = &step->to;

		if (!to->utid || to->state == STATE_MOVED)
			continue;
		add_stretch(half, &half->list[to->utid], &step->from, to->flags & CHANGE_CUT,
			    to->ts);
		if (half->is_counting && half->buckets.count && step_ends_delay(step) &&
		    half->focus->threads[to->utid].selected)
			count_delay(half, step);
	}
}

static void count_steps(void *state, const struct step *steps, size_t count)
{
	struct lanes *lanes = state;

	take_thread_steps(&lanes->threads, steps, count);
	take_cpu_steps(&lanes->cpus, steps, count);
}

/* One walk counts for both halves, which leaves the caller's CPU to the page's queries. */
static void count_stretches(void *argument)
{
	struct lanes *lanes = argument;
	struct half *first = &lanes->threads;

	first->rc = walk_until(first->walk, INT64_MAX, count_steps, lanes, &first->err);
}

static void write_stretches(void *argument)
{
	struct half *half = argument;

	half->rc = walk_until(half->walk, INT64_MAX, half->take_steps, half, &half->err);
	for (size_t i = 0; i < half->count; i++)
		end_blend(&half->list[i]);
}

/* The walk is opened here, as only one thread may prepare statements while tables are derived. */
static int start_walk(struct lanes *lanes, struct half *half, void (*run)(void *), void *argument,
		      struct error *err)
{
	walk_free(MOVE(half->walk));

	int rc = walk_open(lanes->store, focus_window(half->focus), &half->walk, err);

	if (rc == 0)
		workers_add(&lanes->work, run, argument);
	return rc;
}

static int await_walks(struct lanes *lanes, struct error *err)
{
	workers_wait(&lanes->work);

	const struct half *failed = lanes->threads.rc < 0 ? &lanes->threads : &lanes->cpus;

	*err = failed->err;
	return failed->rc;
}

static int64_t choose_grain(const struct half *half)
{
	double longer = 0, shorter = 0, shorter_ns = 0;

	for (int power = 0; power < POWERS; power++)
		longer += (double)half->counts[power];
	for (int power = 0; power < POWERS - 1; power++) {
		/* A blend ends when it reaches the grain, or when a long stretch follows it. */
		double blends = MIN(shorter, shorter_ns / (double)(1LL << power) + longer);

		if (longer + BLEND_COST * blends <= MAX_SEGMENTS)
			return power ? 1LL << power : 0;
		longer -= (double)half->counts[power];
		shorter += (double)half->counts[power];
		shorter_ns += (double)half->sums_ns[power];
	}
	return INT64_MAX;
}

int lanes_start(struct store *store, struct lanes **out, struct error *err)
{
	const struct focus *focus = focus_of(store);
	struct lanes *lanes = *out = mem_new(1, sizeof(*lanes));
	struct lane *threads = mem_new_apart(focus->utid_limit, sizeof(*threads)),
		    *cpus = mem_new_apart(focus->cpu_limit, sizeof(*cpus));
	AUTO(query) struct query *shown = NULL;
	int rc = query_open(store, "SELECT utid FROM shown_thread", &shown, err);

	lanes->store = store;
	lanes->threads =
		(struct half){ focus, NULL, take_thread_steps, threads, focus->utid_limit, true,
			       .delays = mem_new(DELAY_BUCKETS, sizeof(*lanes->threads.delays)),
			       /* The buckets are those of the table concurrency. */
			       .buckets = buckets_round(focus->wall_start_ts, focus->wall_end_ts,
							DELAY_BUCKETS) };
	lanes->cpus = (struct half){
		focus, NULL, take_cpu_steps, cpus, focus->cpu_limit, .is_counting = true
	};
	while (rc >= 0 && (rc = query_next(shown, err)) > 0) {
		uint32_t utid = (uint64_t)query_integer(shown, 0) % focus->utid_limit;

		threads[utid].is_shown = focus->threads[utid].selected;
	}
	for (uint32_t cpu = 0; cpu < focus->cpu_limit; cpu++)
		cpus[cpu].is_shown = true;
	return rc < 0 ? rc : start_walk(lanes, &lanes->threads, count_stretches, lanes, err);
}

int lanes_finish(struct lanes *lanes, struct error *err)
{
	struct half *threads = &lanes->threads, *cpus = &lanes->cpus;
	int rc = await_walks(lanes, err);

	if (rc < 0)
		return rc;
	for (int power = 0; power < POWERS; power++) {
		threads->counts[power] += cpus->counts[power];
		threads->sums_ns[power] += cpus->sums_ns[power];
	}
	threads->grain_ns = cpus->grain_ns = choose_grain(threads);
	threads->is_counting = cpus->is_counting = false;
	return start_walk(lanes, threads, write_stretches, threads, err) ?: start_walk(lanes, cpus, write_stretches, cpus, err) ?: await_walks(lanes, err);
}

static void write_half(const struct half *half, const char *name, FILE *stream)
{
	const char *separator = "";

	fprintf(stream, ",\n\"%s\":{", name);
	for (size_t i = 0; i < half->count; i++) {
		const struct buffer *numbers = &half->list[i].numbers;

		if (!numbers->size)
			continue;
		fprintf(stream, "%s\"%zu\":[", separator, i);
		fwrite(numbers->data, 1, numbers->size, stream);
		fputc(']', stream);
		separator = ",\n";
	}
	fputc('}', stream);
}

static void write_delays(const struct half *threads, FILE *stream)
{
	const char *separator = "";

	fputs(",\n\"delays\":[", stream);
	for (size_t at = 0; at < threads->buckets.count * POWERS; at++) {
		const uint32_t *counts = threads->delays[at / POWERS][at % POWERS];

		if (!counts[0] && !counts[1])
			continue;
		fprintf(stream, "%s[%zu,%zu,%u,%u]", separator, at / POWERS, at % POWERS, counts[0],
			counts[1]);
		separator = ",";
	}
	fputc(']', stream);
}

void lanes_write(const struct lanes *lanes, FILE *stream)
{
	fprintf(stream, "\"grain_ns\":%lld", (long long)lanes->threads.grain_ns);
	write_half(&lanes->threads, "lanes", stream);
	write_half(&lanes->cpus, "cpu_lanes", stream);
	write_delays(&lanes->threads, stream);
}

static void half_cleanup(struct half *half)
{
	walk_free(half->walk);
	for (size_t i = 0; i < half->count; i++)
		buffer_cleanup(&half->list[i].numbers);
	free(half->list);
	free(half->delays);
}

void lanes_free(struct lanes *lanes)
{
	if (!lanes)
		return;
	workers_wait(&lanes->work);
	half_cleanup(&lanes->threads);
	half_cleanup(&lanes->cpus);
	free(lanes);
}
