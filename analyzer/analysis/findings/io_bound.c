/* Nothing ran, because the scope was waiting for storage. */
#include "analyzer/analysis/findings/detectors.h"

#define LEAST_SHARE 0.2

static int64_t in_io(const struct thread_stats *one)
{
	return one->io_ns;
}

void detect_io_bound(struct evidence *evidence)
{
	double total, stall_ns = evidence->disk_ns / evidence->cpus;
	struct thread_stats *worst = evidence_most(evidence, in_io, &total);

	stall_ns = MIN(stall_ns, total);
	if (!worst || stall_ns < LEAST_SHARE * evidence->wall_ns)
		return;
	/* What little it does between requests is part of the same story. */
	worst->is_claimed = worst->io_ns > worst->running_ns;
	evidence_conclude(
		evidence, worst,
		(struct finding){
			.kind = "io_bound",
			.cost_ns = stall_ns,
			.text = mem_printf("nothing ran for %s while waiting for the disk, mostly "
					   "in %s (%s waits)",
					   evidence_share(evidence, stall_ns).text, worst->title,
					   units_count(worst->waits[WAKE_DISK].count).text),
			.suggestion = "Sync less often, make larger or more requests at once, or "
				      "use faster storage.",
			.evidence = mem_string("percept waits FILE"),
		});
}
