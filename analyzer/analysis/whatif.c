/* The speed-up curve, for SQL. */
#include "analyzer/analysis/replay.h"
#include "analyzer/analysis/tables.h"
#include "analyzer/store/rows.h"

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "whatif",
			 "recording_id, cpus, estimate_ns, lower_ns, upper_ns, work_ns, span_ns");
	struct prediction curve[REPLAY_MAX_CURVE];
	size_t count = replay_plan_curve(cpulist_count(&focus->usable_cpus), 0, curve);
	int rc = graph_build(state, store, focus, err);

	if (rc < 0)
		return rc;
	replay_predict(state, NULL, curve, count);
	for (const struct prediction *one = curve; one < curve + count; one++) {
		const int64_t values[] = { focus->recording_id, one->cpus,     one->estimate_ns,
					   one->lower_ns,	one->upper_ns, one->work_ns,
					   one->span_ns };

		for (size_t i = 0; i < LENGTH_OF(values); i++)
			rows_integer(rows, values[i]);
	}
	return rows_finish(rows, err);
}

static void cleanup(void *state)
{
	graph_cleanup(state);
}

const struct derivation whatif_derivation = {
	.name = "whatif",
	.is_large = true,
	.size = sizeof(struct graph),
	.finish = finish,
	.cleanup = cleanup,
};
