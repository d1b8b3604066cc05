/* A cgroup's CPU quota held the scope back. */
#include "analyzer/analysis/findings/detectors.h"

#define LEAST_SHARE 0.05

int detect_throttled(struct evidence *evidence, struct error *err)
{
	double cost_ns = evidence_wall_cost(evidence, evidence->throttled_ns), total;
	AUTO(query) struct query *query = NULL;

	if (cost_ns < LEAST_SHARE * evidence->wall_ns)
		return 0;

	int rc = query_open_for(evidence->store, evidence->focus->recording_id,
				"SELECT sum(value * (key = 'cpu_quota_ns')) * 1.0 / sum(value * "
				"(key = 'cpu_period_ns')) "
				"FROM recording_fact WHERE recording_id = :recording_id",
				&query, err);

	if (rc == 0)
		rc = query_next(query, err);
	if (rc < 0)
		return rc;

	AUTO(mem)
	char *quota = query_is_null(query, 0) ? mem_string("")
					      : mem_printf(" of %.2g cores", query_real(query, 0));

	evidence->is_queueing_explained = true;
	evidence_conclude(
		evidence, evidence_most(evidence, thread_stats_queued_ns, &total),
		(struct finding){
			.kind = "throttled",
			.cost_ns = cost_ns,
			.text = mem_printf("wanted %.1f cores and got %.1f: its cgroup's CPU "
					   "quota%s kept %s of CPU time idle",
					   (evidence->running_ns + evidence->runnable_ns) /
						   evidence->wall_ns,
					   evidence->running_ns / evidence->wall_ns, quota,
					   units_duration((int64_t)evidence->throttled_ns).text),
			.suggestion = "Raise the quota (cpu.max, docker --cpus, or the pod's CPU "
				      "limit), or run no more threads than it pays for.",
			.evidence = mem_string("percept sql FILE 'SELECT * FROM cgroup_throttle'"),
		});
	return 0;
}
