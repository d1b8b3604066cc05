/* Spreads each process's and each CPU's activity over a few buckets of time, for bars and charts.
 */
#include "analyzer/derive/buckets.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/store/rows.h"
#include "common/base/array.h"

#define KINDS 3

/* Only the bucket that a process is in is held; the earlier ones have been written. */
struct tally {
	int64_t since_ts;
	size_t bucket;
	int32_t counts[KINDS];
	double sums[KINDS];
};

struct activities {
	const struct focus *focus;
	struct buckets buckets;
	struct tally *processes;
	double (*busy)[ACTIVITY_BUCKETS], (*unknown)[ACTIVITY_BUCKETS]; /* by CPU */
	struct cpulist seen;
	struct rows *rows;
};

static int begin(void *state, struct store *store, const struct focus *focus,
		 struct error *err UNUSED)
{
	struct activities *all = state;

	all->focus = focus;
	all->buckets = buckets_even(focus->wall_start_ts, focus->wall_end_ts, ACTIVITY_BUCKETS);
	all->processes = mem_new(focus->upid_limit, sizeof(*all->processes));
	all->busy = mem_new(focus->cpu_limit, sizeof(*all->busy));
	all->unknown = mem_new(focus->cpu_limit, sizeof(*all->unknown));
	all->rows = rows_new(store, "process_activity", "upid, bucket, running, runnable, io");
	return 0;
}

static void write_bucket(struct activities *all, uint32_t upid)
{
	struct tally *tally = &all->processes[upid];

	if (tally->sums[0] + tally->sums[1] + tally->sums[2] == 0)
		return;
	rows_integer(all->rows, upid);
	rows_integer(all->rows, (int64_t)tally->bucket);
	for (int kind = 0; kind < KINDS; kind++) {
		rows_real(all->rows,
			  tally->sums[kind] / (double)buckets_length(&all->buckets, tally->bucket));
		tally->sums[kind] = 0;
	}
}

static void catch_up(struct activities *all, uint32_t upid, int64_t ts)
{
	struct tally *tally = &all->processes[upid];

	while ((tally->counts[0] | tally->counts[1] | tally->counts[2]) && tally->since_ts < ts) {
		if (tally->since_ts >= buckets_start(&all->buckets, tally->bucket + 1)) {
			write_bucket(all, upid);
			tally->bucket =
				(tally->since_ts - all->buckets.start_ts) / all->buckets.width;
		}

		int64_t until_ts = MIN(ts, buckets_start(&all->buckets, tally->bucket + 1));

		for (int kind = 0; kind < KINDS; kind++)
			tally->sums[kind] +=
				(double)(until_ts - tally->since_ts) * tally->counts[kind];
		tally->since_ts = until_ts;
	}
	tally->since_ts = ts;
}

static void count(struct tally *tally, const struct change *change, int by)
{
	enum activity activity = change_activity(change);

	tally->counts[0] += by * (activity == ACTIVITY_RUNNING);
	tally->counts[1] += by * (activity == ACTIVITY_RUNNABLE);
	tally->counts[2] += by * (activity == ACTIVITY_IO);
}

static void take_steps(void *state, const struct step *steps, size_t step_count)
{
	struct activities *all = state;

	EACH_STEP(step, steps, step_count) {
		const struct focus_thread *thread = &all->focus->threads[step->to.utid];
		const struct change *from = &step->from;

		if (from->state == STATE_RUNNING || from->state == STATE_CPU_UNKNOWN)
			buckets_spread(&all->buckets, from->ts, step->to.ts,
				       from->utid ? all->busy[from->cpu] : all->unknown[from->cpu]);
		if (from->state == STATE_CPU_KNOWN || from->state == STATE_CPU_UNKNOWN)
			cpulist_add(&all->seen, from->cpu);
		if (!thread->selected)
			continue;
		catch_up(all, thread->upid,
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
	AUTO(rows)
	struct rows *cpus =
		rows_new(store, "cpu_activity", "recording_id, cpu, bucket, busy, unknown");

	for (uint32_t upid = 1; upid < focus->upid_limit; upid++)
		write_bucket(all, upid);
	for (size_t bucket = 0; bucket < all->buckets.count; bucket++) {
		int64_t length = buckets_length(&all->buckets, bucket);

		rows_integer(buckets, focus->recording_id);
		rows_integer(buckets, (int64_t)bucket);
		rows_integer(buckets, buckets_start(&all->buckets, bucket));
		rows_integer(buckets, length);
		for (unsigned cpu = 0; cpu < focus->cpu_limit; cpu++) {
			if (!cpulist_has(&all->seen, cpu))
				continue;
			rows_integer(cpus, focus->recording_id);
			rows_integer(cpus, cpu);
			rows_integer(cpus, (int64_t)bucket);
			rows_real(cpus, all->busy[cpu][bucket] / (double)length);
			rows_real(cpus, all->unknown[cpu][bucket] / (double)length);
		}
	}

	int rc = rows_finish(all->rows, err);

	if (rc == 0)
		rc = rows_finish(buckets, err);
	return rc < 0 ? rc : rows_finish(cpus, err);
}

static void cleanup(void *state)
{
	struct activities *all = state;

	free(all->processes);
	free(all->busy);
	free(all->unknown);
	rows_free(all->rows);
}

const struct derivation activity_derivation = {
	.name = "activity",
	.is_large = true,
	.size = sizeof(struct activities),
	.begin = begin,
	.steps = take_steps,
	.finish = finish,
	.cleanup = cleanup,
};
