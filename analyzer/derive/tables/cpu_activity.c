/* Sums each CPU's busy time in a few buckets: for SQL, and with far fewer rows for a chart. */
#include "analyzer/derive/buckets.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/store/rows.h"

struct cpu_loads {
	struct buckets buckets;
	double (*busy)[ACTIVITY_BUCKETS], (*unknown)[ACTIVITY_BUCKETS]; /* by CPU */
	struct cpulist seen;
};

static int begin(void *state, struct store *store UNUSED, const struct focus *focus,
		 struct error *err UNUSED)
{
	struct cpu_loads *loads = state;

	loads->buckets = buckets_even(focus->wall_start_ts, focus->wall_end_ts, ACTIVITY_BUCKETS);
	loads->busy = mem_new(focus->cpu_limit, sizeof(*loads->busy));
	loads->unknown = mem_new(focus->cpu_limit, sizeof(*loads->unknown));
	return 0;
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct cpu_loads *loads = state;

	EACH_STEP(step, steps, count) {
		const struct change *from = &step->from;

		if (from->state == STATE_RUNNING || from->state == STATE_CPU_UNKNOWN)
			buckets_spread(&loads->buckets, from->ts, step->to.ts,
				       from->utid ? loads->busy[from->cpu]
						  : loads->unknown[from->cpu]);
		if (from->state == STATE_CPU_KNOWN || from->state == STATE_CPU_UNKNOWN)
			cpulist_add(&loads->seen, from->cpu);
	}
}

static int write_cpus(const struct cpu_loads *loads, struct store *store, const struct focus *focus,
		      const char *table, unsigned most, struct error *err)
{
	AUTO(rows)
	struct rows *rows = rows_new(store, table, "recording_id, cpu, bucket, busy, unknown");

	for (unsigned cpu = 0; cpu < focus->cpu_limit && most; cpu++) {
		if (!cpulist_has(&loads->seen, cpu))
			continue;
		most--;
		for (size_t bucket = 0; bucket < loads->buckets.count; bucket++) {
			double length = (double)buckets_length(&loads->buckets, bucket);

			rows_integer(rows, focus->recording_id);
			rows_integer(rows, cpu);
			rows_integer(rows, (int64_t)bucket);
			rows_real(rows, loads->busy[cpu][bucket] / length);
			rows_real(rows, loads->unknown[cpu][bucket] / length);
		}
	}
	return rows_finish(rows, err);
}

static int write_all(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	return write_cpus(state, store, focus, "cpu_activity", MAX_CPUS, err);
}

static int write_first(void *state, struct store *store, const struct focus *focus,
		       struct error *err)
{
	return write_cpus(state, store, focus, "_cpu_strip", CPU_STRIPS, err);
}

static void cleanup(void *state)
{
	struct cpu_loads *loads = state;

	free(loads->busy);
	free(loads->unknown);
}

static const struct derivation loads_basis = {
	.size = sizeof(struct cpu_loads),
	.begin = begin,
	.steps = take_steps,
	.step_cost = 5,
	.cleanup = cleanup,
};

const struct derivation cpu_activity_derivation = {
	.name = "cpu_activity",
	.is_large = true,
	.basis = &loads_basis,
	.finish = write_all,
};

const struct derivation cpu_strips_derivation = {
	.name = "cpu_strips",
	.is_large = true,
	.basis = &loads_basis,
	.finish = write_first,
};
