/* The speed-up curve, for SQL. */
#include "analyzer/analysis/replay/predict.h"
#include "analyzer/analysis/tables.h"
#include "analyzer/store/rows.h"

static int begin(void *survey, struct store *store, const struct focus *focus, struct error *err)
{
	return survey_begin(survey, store, focus, err);
}

static int finish(void *survey, struct store *store, const struct focus *focus, struct error *err)
{
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "whatif",
			 "recording_id, cpus, estimate_ns, lower_ns, upper_ns, work_ns, "
			 "span_ns, baseline_ns");
	AUTO(graph) struct graph graph = { 0 };
	struct scenario scenario = { .cpus = MAX(cpulist_count(&focus->usable_cpus), 1) };
	struct curve curve;
	int rc = survey_finish(survey, store, err);

	if (rc == 0)
		rc = graph_build(&graph, survey, store, err);
	if (rc == 0)
		rc = predict_curve(&graph, &scenario, 0, &curve, err);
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

static void cleanup(void *survey)
{
	survey_cleanup(survey);
}

const struct derivation whatif_derivation = {
	.name = "whatif",
	.version = 5,
	.is_large = true,
	.size = sizeof(struct survey),
	.begin = begin,
	.steps = survey_take_steps,
	.counting_cost = SURVEY_COST,
	.finish = finish,
	.cleanup = cleanup,
};
