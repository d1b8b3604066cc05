/* Counts the scope's threads in each state, and adds the counts up over time. */
#include "analyzer/derive/buckets.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/store/rows.h"
#include "common/base/array.h"
#include "common/base/idmap.h"

#define MAX_BUCKETS 1000
/* Low levels are by far the most common, and have a table of their own. */
#define LOW_LEVELS 16

/* The indexes of the counts. Those below OUTSIDE are the values of enum activity. */
enum {
	OUTSIDE = ACTIVITY_COUNT,
	UNKNOWN_CPUS,
	COUNTS,
};

struct level {
	int32_t running, runnable, io, unknown;
	int64_t dur;
};

struct concurrency {
	const struct focus *focus;
	struct buckets buckets;
	size_t bucket;
	int64_t now, bucket_end;
	int32_t counts[COUNTS];
	/* Each change of a count, times its offset into this bucket, is added here. */
	int64_t partial[COUNTS];
	double (*sums)[COUNTS];

	int64_t low[LOW_LEVELS][LOW_LEVELS];
	ARRAY(struct level) levels;
	struct idmap level_numbers;
};

static int begin(void *state, struct store *store UNUSED, const struct focus *focus,
		 struct error *err UNUSED)
{
	struct concurrency *c = state;

	c->focus = focus;
	c->buckets = buckets_round(focus->wall_start_ts, focus->wall_end_ts, MAX_BUCKETS);
	c->now = focus->wall_start_ts;
	c->bucket_end = buckets_start(&c->buckets, 1);
	c->sums = mem_new(c->buckets.count, sizeof(*c->sums));
	return 0;
}

static void add_high_level(struct concurrency *c, struct level level)
{
	uint64_t key = ((uint64_t)level.running << 48) + ((uint64_t)level.runnable << 24) +
		       level.io + (uint64_t)level.unknown * 0x9e3779b97f4a7c15ULL;
	uint32_t number = idmap_get(&c->level_numbers, key);

	if (number) {
		c->levels.items[number - 1].dur += level.dur;
		return;
	}
	*ARRAY_PUSH(c->levels) = level;
	idmap_put(&c->level_numbers, key, c->levels.count);
}

static inline void add_level(struct concurrency *c, int64_t dur)
{
	struct level level = { c->counts[ACTIVITY_RUNNING], c->counts[ACTIVITY_RUNNABLE],
			       c->counts[ACTIVITY_IO], c->counts[ACTIVITY_UNKNOWN], dur };

	if ((level.running | level.runnable) < LOW_LEVELS && !(level.io | level.unknown))
		c->low[level.running][level.runnable] += dur;
	else if (dur)
		add_high_level(c, level);
}

static void close_buckets(struct concurrency *c, int64_t ts)
{
	for (; c->bucket < c->buckets.count && ts >= c->bucket_end; c->bucket++) {
		double length = (double)buckets_length(&c->buckets, c->bucket);

		/* The mean is the final count, less each change for the time before it happened. */
		for (int i = 0; i < COUNTS; i++) {
			c->sums[c->bucket][i] = c->counts[i] - (double)c->partial[i] / length;
			c->partial[i] = 0;
		}
		c->bucket_end = buckets_start(&c->buckets, c->bucket + 2);
	}
}

static inline void change_count(struct concurrency *c, int index, int by, int64_t into_bucket)
{
	c->counts[index] += by;
	c->partial[index] = (int64_t)((uint64_t)c->partial[index] + (uint64_t)by * into_bucket);
}

FLATTEN static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct concurrency *c = state;
	const struct focus_thread *threads = c->focus->threads;
	int64_t now = c->now, into = now - buckets_start(&c->buckets, c->bucket);

	EACH_STEP(step, steps, count) {
		int64_t dur = MIN(step->to.ts, c->buckets.end_ts) - now;

		if (dur > 0) {
			add_level(c, dur);
			now += dur;
			into += dur;
			if (unlikely(now >= c->bucket_end)) {
				close_buckets(c, now);
				into = now - buckets_start(&c->buckets, c->bucket);
			}
		}
		if (threads[step->to.utid].selected) {
			change_count(c, change_activity(&step->from), -1, into);
			change_count(c, change_activity(&step->to), 1, into);
		} else if (step->to.utid) {
			change_count(c, OUTSIDE, step_change_in(step, STATE_RUNNING), into);
		} else {
			change_count(c, UNKNOWN_CPUS, step_change_in(step, STATE_CPU_UNKNOWN),
				     into);
		}
	}
	c->now = now;
}

static int write_buckets(const struct concurrency *c, struct store *store, struct error *err)
{
	static const int order[] = { ACTIVITY_RUNNING, ACTIVITY_RUNNABLE, ACTIVITY_IO,
				     OUTSIDE,	       ACTIVITY_UNKNOWN,  UNKNOWN_CPUS };
	AUTO(rows)
	struct rows *rows = rows_new(
		store, "concurrency",
		"recording_id, ts, dur, running, runnable, io, outside, unknown, unknown_cpus");

	for (size_t bucket = 0; bucket < c->buckets.count; bucket++) {
		rows_integer(rows, c->focus->recording_id);
		rows_integer(rows, buckets_start(&c->buckets, bucket));
		rows_integer(rows, buckets_length(&c->buckets, bucket));
		for (size_t i = 0; i < LENGTH_OF(order); i++)
			rows_real(rows, MAX(c->sums[bucket][order[i]], 0));
	}
	return rows_finish(rows, err);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct concurrency *c = state;
	AUTO(rows)
	struct rows *rows = rows_new(store, "concurrency_level",
				     "recording_id, running, runnable, io, unknown, dur");

	add_level(c, c->buckets.end_ts - c->now);
	close_buckets(c, c->buckets.end_ts);
	for (int32_t running = 0; running < LOW_LEVELS; running++)
		for (int32_t runnable = 0; runnable < LOW_LEVELS; runnable++)
			if (c->low[running][runnable])
				*ARRAY_PUSH(c->levels) =
					(struct level){ running, runnable, 0, 0,
							c->low[running][runnable] };
	ARRAY_EACH(level, c->levels) {
		rows_integer(rows, focus->recording_id);
		rows_integer(rows, level->running);
		rows_integer(rows, level->runnable);
		rows_integer(rows, level->io);
		rows_integer(rows, level->unknown);
		rows_integer(rows, level->dur);
	}

	int rc = rows_finish(rows, err);

	return rc < 0 ? rc : write_buckets(c, store, err);
}

static void cleanup(void *state)
{
	struct concurrency *c = state;

	free(c->sums);
	free(c->levels.items);
	idmap_cleanup(&c->level_numbers);
}

const struct derivation concurrency_derivation = {
	.name = "concurrency",
	.size = sizeof(struct concurrency),
	.begin = begin,
	.steps = take_steps,
	.step_cost = 7,
	.finish = finish,
	.cleanup = cleanup,
};
