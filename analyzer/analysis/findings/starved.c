/* Other work held the CPUs that the scope was waiting for. */
#include "analyzer/analysis/findings/detectors.h"
#include "common/base/embedded.h"

int detect_starved(struct evidence *evidence, struct error *err)
{
	double cost_ns = evidence_wall_cost(evidence, evidence->behind_outside_ns);
	AUTO(query) struct query *culprit = NULL;

	if (cost_ns < NOTABLE_SHARE * evidence->wall_ns ||
	    evidence->behind_outside_ns < evidence->throttled_ns)
		return 0;

	int rc = query_open_for(evidence->store, evidence->focus->recording_id,
				embedded_text("schema/queries/outsiders.sql"), &culprit, err);

	if (rc == 0)
		rc = query_next(culprit, err);
	if (rc <= 0)
		return rc;
	evidence_conclude(
		evidence, NULL,
		(struct finding){
			.kind = "starved",
			.cost_ns = cost_ns,
			.upid = query_integer(culprit, 0),
			.utid = query_integer(culprit, 1),
			.text = mem_printf(
				"wanted %.1f cores and got %.1f: other work took %s of CPU time "
				"that it was waiting for, mostly \"%s\"",
				(evidence->running_ns + evidence->runnable_ns) / evidence->wall_ns,
				evidence->running_ns / evidence->wall_ns,
				units_duration((int64_t)evidence->behind_outside_ns).text,
				query_text(culprit, 2)),
			.suggestion =
				"Stop or renice the other work, or keep the two on different CPUs.",
			.evidence = mem_string("percept latency FILE --worst 10"),
		});
	return 0;
}
