/* One stage set the pace, and the others waited for it. */
#include "analyzer/analysis/findings/detectors.h"

void detect_pipeline_bottleneck(struct evidence *evidence, const struct team *team)
{
	struct thread_stats *hub = team->hub;
	const struct {
		int64_t ns;
		const char *doing, *suggestion;
	} uses[] = {
		{ hub->running_ns + hub->runnable_ns,
		  hub->runnable_ns * 10 > hub->running_ns ? "computing or queued for a CPU"
							  : "computing",
		  "Make that stage faster, or run several copies of it; the other stages do not "
		  "matter yet." },
		{ hub->waits[WAKE_TIMER].total_ns, "asleep on a timer",
		  "Remove that stage's sleeps, or let several copies of it overlap them." },
		{ hub->waits[WAKE_DISK].total_ns, "waiting for the disk",
		  "Batch that stage's I/O, or overlap it with more requests at once." },
		{ hub->waits[WAKE_TASK].total_ns - hub->on_peers.total_ns,
		  "waiting for helpers of its own",
		  "See what that stage starts or calls for each item, and do less of it." },
	};
	size_t main = 0;

	for (size_t i = 1; i < LENGTH_OF(uses); i++)
		main = uses[i].ns > uses[main].ns ? i : main;
	team_claim(team);
	evidence_claim_with_descendants(evidence, hub);
	evidence_conclude(
		evidence, hub,
		(struct finding){
			.kind = "pipeline_bottleneck",
			.cost_ns = team->cost_ns,
			.text = mem_printf(
				"%s is the slowest of %zu stages: it spent %.0f%% of its time %s, "
				"and the others waited %s for it",
				hub->title, team->members.count,
				100.0 * (double)uses[main].ns / (double)thread_stats_life_ns(hub),
				uses[main].doing, units_duration(hub->of_peers.total_ns).text),
			.suggestion = uses[main].suggestion,
			.evidence = mem_printf("percept show FILE %d", hub->tid),
		});
}
