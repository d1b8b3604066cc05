/* The scope had far more threads to run than CPUs to run them on. */
#include "analyzer/analysis/findings/detectors.h"
#include "common/base/embedded.h"

/* Twice as many jobs as CPUs is a common and harmless choice. */
#define LEAST_THREADS_PER_CPU 2.5
#define LEAST_SHARE 0.4

int detect_oversubscribed(struct evidence *evidence, struct error *err)
{
	AUTO(query) struct query *crowding = NULL;
	double total;
	const struct thread_stats *worst = evidence_most(evidence, thread_stats_queued_ns, &total);

	if (evidence->is_queueing_explained || !worst)
		return 0;

	int rc = query_open_for(evidence->store, evidence->focus->recording_id,
				embedded_text("schema/queries/crowding.sql"), &crowding, err);

	if (rc < 0)
		return rc;
	query_bind_real(crowding, ":least", LEAST_THREADS_PER_CPU * evidence->cpus);
	rc = query_next(crowding, err);
	if (rc <= 0 || query_real(crowding, 0) < LEAST_SHARE * evidence->wall_ns)
		return MIN(rc, 0);
	evidence_conclude(
		evidence, worst,
		(struct finding){
			.kind = "oversubscribed",
			.cost_ns = query_real(crowding, 2),
			.text = mem_printf("%.1f threads shared %.0f CPU%s for %s, and queued %s "
					   "in all; %s queued most",
					   query_real(crowding, 1), evidence->cpus,
					   evidence->cpus > 1 ? "s" : "",
					   evidence_share(evidence, query_real(crowding, 0)).text,
					   units_duration((int64_t)evidence->runnable_ns).text,
					   worst->title),
			.suggestion =
				"The CPUs are full, so only more of them will shorten the whole. "
				"With about one thread for each, every job would finish sooner.",
			.evidence = mem_string("percept latency FILE"),
		});
	return 0;
}
