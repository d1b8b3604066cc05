/* The speed-up curve, for SQL. */
#include "analyzer/analysis/findings/diagnosis.h"
#include "analyzer/analysis/replay/predict.h"
#include "analyzer/analysis/tables.h"
#include "analyzer/store/rows.h"

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "whatif",
			 "recording_id, cpus, estimate_ns, lower_ns, upper_ns, work_ns, "
			 "span_ns, baseline_ns");
	struct diagnosis *diagnosis = state;
	struct scenario scenario = { .cpus = MAX(cpulist_count(&focus->usable_cpus), 1) };
	struct curve curve;

	if (focus->lacks_wakers)
		return rows_finish(rows, err);

	int rc = diagnosis_build_graph(diagnosis, store, err);

	if (rc == 0)
		rc = predict_curve(&diagnosis->graph, &scenario, 0, &curve, err);
	if (rc != 0)
		return rc;
	for (const struct prediction *one = curve.points; one < curve.points + curve.count; one++) {
		const int64_t values[] = { focus->recording_id, one->cpus,	 one->estimate_ns,
					   one->lower_ns,	one->upper_ns,	 one->work_ns,
					   one->span_ns,	one->baseline_ns };

		for (size_t i = 0; i < LENGTH_OF(values); i++)
			rows_integer(rows, values[i]);
	}
	return rows_finish(rows, err);
}

const struct derivation whatif_derivation = {
	.name = "whatif",
	.version = 15,
	.is_large = true,
	.basis = &survey_basis,
	.step_cost = 80,
	.finish = finish,
};
