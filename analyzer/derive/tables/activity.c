/* Sums each process's activity in a few buckets of time, for bars and charts. */
#include "analyzer/derive/buckets.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/store/rows.h"
#include "common/base/array.h"

/* Running, runnable and in I/O. */
#define KINDS 3

/* A process's sums for its current bucket. Its earlier buckets have already been written. */
struct process_load {
	int64_t since_ts;
	size_t bucket;
	int32_t counts[KINDS];
	double sums[KINDS];
};

struct activities {
	const struct focus *focus;
	struct buckets buckets;
	struct process_load *processes;
	struct rows *rows;
};

static int begin(void *state, struct store *store, const struct focus *focus,
		 struct error *err UNUSED)
{
	struct activities *all = state;

	all->focus = focus;
	all->buckets = buckets_even(focus->wall_start_ts, focus->wall_end_ts, ACTIVITY_BUCKETS);
	all->processes = mem_new(focus->upid_limit, sizeof(*all->processes));
	all->rows = rows_new(store, "process_activity", "upid, bucket, running, runnable, io");
	return 0;
}

static void write_bucket(struct activities *all, uint32_t upid)
{
	struct process_load *load = &all->processes[upid];

	if (load->sums[0] + load->sums[1] + load->sums[2] == 0)
		return;
	rows_integer(all->rows, upid);
	rows_integer(all->rows, (int64_t)load->bucket);
	for (int kind = 0; kind < KINDS; kind++) {
		rows_real(all->rows,
			  load->sums[kind] / (double)buckets_length(&all->buckets, load->bucket));
		load->sums[kind] = 0;
	}
}

static void accumulate_until(struct activities *all, uint32_t upid, int64_t ts)
{
	struct process_load *load = &all->processes[upid];

	while ((load->counts[0] | load->counts[1] | load->counts[2]) && load->since_ts < ts) {
		if (load->since_ts >= buckets_start(&all->buckets, load->bucket + 1)) {
			write_bucket(all, upid);
			load->bucket =
				(load->since_ts - all->buckets.start_ts) / all->buckets.width;
		}

		int64_t until_ts = MIN(ts, buckets_start(&all->buckets, load->bucket + 1));

		for (int kind = 0; kind < KINDS; kind++)
			load->sums[kind] +=
				(double)(until_ts - load->since_ts) * load->counts[kind];
		load->since_ts = until_ts;
	}
	load->since_ts = ts;
}

static void count(struct process_load *load, const struct change *change, int by)
{
	enum activity activity = change_activity(change);

	load->counts[0] += by * (activity == ACTIVITY_RUNNING);
	load->counts[1] += by * (activity == ACTIVITY_RUNNABLE);
	load->counts[2] += by * (activity == ACTIVITY_IO);
}

static void take_steps(void *state, const struct step *steps, size_t step_count)
{
	struct activities *all = state;

	EACH_STEP(step, steps, step_count) {
		const struct focus_thread *thread = &all->focus->threads[step->to.utid];
		const struct change *from = &step->from;

		if (!thread->selected)
			continue;
		accumulate_until(all, thread->upid,
				 MAX(MIN(step->to.ts, all->buckets.end_ts), all->buckets.start_ts));
		count(&all->processes[thread->upid], from, -1);
		count(&all->processes[thread->upid], &step->to, 1);
	}
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct activities *all = state;
	AUTO(rows)
	struct rows *buckets = rows_new(store, "activity_bucket", "recording_id, bucket, ts, dur");

	for (uint32_t upid = 1; upid < focus->upid_limit; upid++)
		write_bucket(all, upid);
	for (size_t bucket = 0; bucket < all->buckets.count; bucket++) {
		rows_integer(buckets, focus->recording_id);
		rows_integer(buckets, (int64_t)bucket);
		rows_integer(buckets, buckets_start(&all->buckets, bucket));
		rows_integer(buckets, buckets_length(&all->buckets, bucket));
	}

	int rc = rows_finish(all->rows, err);

	return rc < 0 ? rc : rows_finish(buckets, err);
}

static void cleanup(void *state)
{
	struct activities *all = state;

	free(all->processes);
	rows_free(all->rows);
}

const struct derivation activity_derivation = {
	.name = "activity",
	.version = 1,
	.is_large = true,
	.size = sizeof(struct activities),
	.begin = begin,
	.steps = take_steps,
	.step_cost = 15,
	.finish = finish,
	.cleanup = cleanup,
};
