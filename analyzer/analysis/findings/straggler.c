/* One of several like workers had more to do, and the rest were done or waiting. */
#include "analyzer/analysis/findings/detectors.h"

#define SUGGESTION                                                                          \
	"Share the work out more evenly: use smaller pieces from one queue, and start the " \
	"largest first."
/* Peers start within this share of the straggler's life. */
#define START_SLACK 0.15
#define LEAST_PEER_WORK 0.05
#define LEAST_EXCESS 1.5

void detect_straggler_in_team(struct evidence *evidence, const struct team *team)
{
	const struct thread_stats *hub = team->hub;
	double peer_ns =
		(team->running_ns - (double)hub->running_ns) / (double)(team->members.count - 1);

	team_claim(team);
	evidence_conclude(evidence, hub,
			  (struct finding){
				  .kind = "straggler",
				  .cost_ns = team->cost_ns,
				  .text = mem_printf("%s did %.1f times the work of its peers, who "
						     "waited %s for it, round after round",
						     hub->title, (double)hub->running_ns / peer_ns,
						     units_duration(hub->of_peers.total_ns).text),
				  .suggestion = SUGGESTION,
				  .evidence = mem_string("percept threads FILE"),
			  });
}

static bool is_peer(const struct thread_stats *late, const struct thread_stats *other)
{
	if (other == late || other->is_main != late->is_main ||
	    (double)llabs(other->start_ts - late->start_ts) >
		    START_SLACK * (double)thread_stats_life_ns(late))
		return false;
	if (!late->is_main)
		return other->upid == late->upid;
	return late->is_new && other->parent_upid == late->parent_upid &&
	       strcmp(other->program, late->program) == 0;
}

void detect_straggler(struct evidence *evidence)
{
	double total, peers = 0, peer_ns = 0;
	struct thread_stats *late = evidence_most(evidence, thread_stats_alone_ns, &total);

	if (!late || evidence->cpus < 2 ||
	    (double)late->alone_ns < 1.5 * NOTABLE_SHARE * evidence->wall_ns)
		return;
	ARRAY_EACH(other, evidence->stats) {
		if (is_peer(late, other) &&
		    (double)other->running_ns > LEAST_PEER_WORK * (double)late->running_ns) {
			peers++;
			peer_ns += (double)other->running_ns;
		}
	}
	/* One that never ran beside its peers came before or after them, and is simply serial. */
	if (!peers || (double)late->running_ns < LEAST_EXCESS * peer_ns / peers ||
	    late->alone_ns > late->running_ns / 100 * 97)
		return;
	late->is_claimed = true;
	evidence_conclude(
		evidence, late,
		(struct finding){
			.kind = "straggler",
			.cost_ns = (double)late->alone_ns * (1 - 1 / evidence->cpus),
			.text = mem_printf("%s did %.1f times the work of its %.0f peer%s, and ran "
					   "on alone for %s",
					   late->title, (double)late->running_ns * peers / peer_ns,
					   peers, peers > 1 ? "s" : "",
					   evidence_share(evidence, (double)late->alone_ns).text),
			.suggestion = SUGGESTION,
			.evidence = mem_string(late->is_main ? "percept processes FILE --expand"
							     : "percept threads FILE"),
		});
}
