/* The scope had one job, or too few, to offer. */
#include "analyzer/analysis/findings/detectors.h"

#define LEAST_SHARE_OF_ONE 0.15
#define LEAST_SHARE_OF_MANY 0.3
#define LEAST_SPARE_SHARE 0.6

static char *window_of(const struct evidence *evidence, const struct thread_stats *job)
{
	long long from_ms = (job->longest_alone_ts - evidence->focus->origin_ts) / NS_PER_MS;

	return mem_printf("percept processes FILE --from %lldms --to %lldms", from_ms,
			  from_ms + MAX(job->longest_alone_ns / NS_PER_MS, 1));
}

static void detect_too_few(struct evidence *evidence)
{
	if (evidence->findings.count || !evidence->is_scoped ||
	    evidence->serial_ns < LEAST_SPARE_SHARE * evidence->cpus * evidence->wall_ns)
		return;
	evidence_conclude(
		evidence, NULL,
		(struct finding){
			.kind = "serial",
			.cost_ns = evidence->serial_ns / evidence->cpus,
			.upid = evidence->focus->command_upid,
			.text = mem_printf("it had work for %.1f of the %.0f CPUs, and nothing "
					   "held that work up",
					   (evidence->running_ns + evidence->runnable_ns) /
						   evidence->wall_ns,
					   evidence->cpus),
			.suggestion =
				"Raise the number of jobs or threads (make -j, a pool's size).",
			.evidence = mem_string("percept concurrency FILE"),
		});
}

void detect_serial(struct evidence *evidence)
{
	double total;
	const struct thread_stats *job = evidence_most(evidence, thread_stats_alone_ns, &total);
	double own = job ? (double)job->alone_ns : 0;
	bool is_many = total >= 1.5 * own && total >= LEAST_SHARE_OF_MANY * evidence->wall_ns;

	if (evidence->cpus < 2)
		return;
	if (!job || (!is_many && own < LEAST_SHARE_OF_ONE * evidence->wall_ns)) {
		detect_too_few(evidence);
		return;
	}
	evidence_conclude(
		evidence, job,
		(struct finding){
			.kind = "serial",
			.cost_ns = (is_many ? total : own) * (1 - 1 / evidence->cpus),
			.text = is_many ? mem_printf("jobs ran one at a time for %s; the longest "
						     "was %s, for %s",
						     evidence_share(evidence, total).text,
						     job->title, units_duration(job->alone_ns).text)
					: mem_printf("%s was the only job for %s", job->title,
						     evidence_share(evidence, own).text),
			.suggestion = is_many ? "Run them side by side (make -j, xargs -P), or "
						"remove the dependencies between them."
					      : "Split that job, make it faster, or start it "
						"earlier, while other work is left.",
			.evidence = is_many ? mem_string("percept processes FILE --sort alone")
					    : window_of(evidence, job),
		});
}
