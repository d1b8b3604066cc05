/* Threads took turns, when they could have run at once. */
#include "analyzer/analysis/findings/detectors.h"

void detect_lock_contention(struct evidence *evidence, const struct team *team)
{
	const struct thread_stats *hub = team->hub;
	bool is_one_process = team_is_one_process(team);
	int64_t waits = 0;

	ARRAY_EACH(member, team->members)
		waits += (*member)->on_peers.count;
	team_claim(team);
	evidence_conclude(
		evidence, hub,
		(struct finding){
			.kind = "lock_contention",
			.cost_ns = team->cost_ns,
			.text = mem_printf(
				"%zu %s took turns and used %.1f cores: they waited for each other "
				"%s times, %s in all, most of all for %s",
				team->members.count, is_one_process ? "threads" : "tasks",
				team->running_ns / team->span_ns, units_count(waits).text,
				units_duration((int64_t)team->waiting_ns).text, hub->title),
			.suggestion =
				is_one_process
					? "Hold the lock for less time, or split it; under an "
					  "interpreter's global lock, use processes. More threads "
					  "will not help."
					: "They share a lock, or trade requests one at a time: "
					  "hold it for less time, or send more at once.",
			.evidence = mem_string("percept waits FILE"),
		});
}
