/* The scope's threads queued behind each other while another CPU was idle. */
#include "analyzer/analysis/findings/detectors.h"

/* The kernel takes a few milliseconds to spread new threads out, which is no fault of theirs. */
#define LEAST_SHARE 0.2

void detect_pinned(struct evidence *evidence)
{
	double lost_ns = evidence->beside_idle_ns + evidence->beside_barred_ns, total;
	double cost_ns = evidence_wall_cost(evidence, lost_ns);
	const struct thread_stats *worst = evidence_most(evidence, thread_stats_queued_ns, &total);
	bool is_barred = evidence->beside_barred_ns > evidence->beside_idle_ns;

	if (evidence->is_queueing_explained || cost_ns < LEAST_SHARE * evidence->wall_ns || !worst)
		return;

	AUTO(mem)
	char *cause = is_barred ? mem_printf("its affinity allows %.0f of the %lld CPUs",
					     evidence->cpus, (long long)evidence->machine_cpus)
				: mem_printf("%s queued most", worst->title);

	evidence->is_queueing_explained = true;
	evidence_conclude(
		evidence, worst,
		(struct finding){
			.kind = "pinned",
			.cost_ns = cost_ns,
			.text = mem_printf("threads queued behind each other while %s of CPU time "
					   "went idle elsewhere: %s",
					   units_duration((int64_t)lost_ns).text, cause),
			.suggestion = is_barred ? "Widen the affinity (taskset, cpuset.cpus, "
						  "docker --cpuset-cpus)."
						: "Look for threads that set their own affinity "
						  "(taskset -ap PID); without any, the kernel was "
						  "slow to spread them.",
			.evidence = mem_string("percept cpus FILE"),
		});
}
