#include "analyzer/analysis/replay/players.h"

#include <math.h>

#include "common/base/workers.h"

/* Not 0, since threads that share their work divide by it. */
#define SKIPPED_WORK_SCALE 1e-9
#define SIDE_BY_SIDE_BYTES ((size_t)64 << 20)
/* A curve or a diagnosis seldom has more replays than this to play at once. */
#define USUAL_REPLAYS 16

bool replay_fits_beside_others(const struct graph *graph)
{
	size_t bytes = graph->utid_limit * sizeof(struct player) +
		       spill_reading_bytes(graph->spill, graph->utid_limit);

	return bytes * MIN(workers_count(), USUAL_REPLAYS) <= SIDE_BY_SIDE_BYTES;
}

static void apply_cure(struct replay *replay, const struct cure *cure)
{
	struct group *group = NULL;

	replay->cpus += cure->added_cpus;
	replay->kept_losses &= ~cure->losses;
	if (cure->early_job) {
		replay->early_job = cure->early_job;
		replay->first_job = cure->first_job;
	}
	if (cure->width || cure->goes_first) {
		group = &replay->groups[replay->group_count++];
		group->cure = cure;
	}
	for (uint32_t utid = 0; cure->stolen_shares && utid < replay->graph->utid_limit; utid++)
		replay->players[utid].scale *= 1 - cure->stolen_shares[utid];
	for (uint32_t utid = 0; cure->members && utid < replay->graph->utid_limit; utid++) {
		struct player *player = &replay->players[utid];

		if (!cure->members[utid])
			continue;
		if (group) {
			player->groups |= 1 << (group - replay->groups);
			player_choose_group(replay, player, 0);
		}
		player->scale *= cure->skips_work ? SKIPPED_WORK_SCALE : 1;
		player->skipped_delays |= cure->delays | (cure->delays >> WAKE_TIMER & 1)
								 << DELAY_POLLED;
		player->skipped_losses |= cure->skips_latency << LOSS_LATENCY;
		player->skipped_waits |= cure->skips_locks << WAIT_LOCK | cure->skips_spins
										  << WAIT_SPIN;
		player->slots = player->slots ?: cure->slots;
		/* Nothing waits for it any more, but its work still has to be done. */
		player->is_awaited |= cure->skips_spins;
	}
}

static double load_of(const struct graph_thread *thread, unsigned losses)
{
	double load_ns = (double)thread->work_ns;

	for (unsigned loss = 0; loss < LOSSES; loss++)
		load_ns += losses >> loss & 1 ? (double)thread->lost_ns[loss] : 0;
	return MAX(load_ns, 1);
}

/* Threads that take their work from one queue end together, however fast each of them is. */
static void share_work(struct replay *replay)
{
	const struct graph *graph = replay->graph;
	AUTO(mem) struct {
		double load_ns, speed;
	} *sums = mem_new(graph->utid_limit, sizeof(*sums));

	for (uint32_t utid = 0; utid < graph->utid_limit; utid++) {
		sums[graph->threads[utid].first_sharer].load_ns +=
			load_of(&graph->threads[utid], replay->kept_losses);
		sums[graph->threads[utid].first_sharer].speed += 1 / replay->players[utid].scale;
	}
	for (uint32_t utid = 0; utid < graph->utid_limit; utid++) {
		uint32_t first = graph->threads[utid].first_sharer;

		if (first)
			replay->players[utid].scale =
				sums[first].load_ns / sums[first].speed /
				load_of(&graph->threads[utid], replay->kept_losses);
	}
}

/* A cure of waits for the disk takes some work away too, and latency is lost only after a sleep. */
static double needed_ns_of(const struct replay *replay, uint32_t utid)
{
	const struct graph_thread *thread = &replay->graph->threads[utid];
	const struct player *player = &replay->players[utid];

	if (!thread->is_needed || player->skipped_delays >> WAKE_DISK & 1)
		return 0;
	return player->scale * load_of(thread, replay->kept_losses & ~(1U << LOSS_LATENCY));
}

/* Waking an idle CPU takes time on any real machine. A span, on endless CPUs, is an ideal. With one
 * CPU, no thread queues beside an idle one. */
static unsigned kept_losses_of(const struct scenario *scenario)
{
	if (scenario->keeps_losses)
		return scenario->cpus > 1 ? ~0U : ~(1U << LOSS_PINNING);
	return scenario->cpus > 1 && isfinite(scenario->cpus) ? 1U << LOSS_LATENCY : 0;
}

void players_cast(struct replay *replay, const struct scenario *scenario)
{
	const struct graph *graph = replay->graph;
	struct player *players = replay->players;

	replay->cpus = scenario->cpus;
	replay->kept_losses = kept_losses_of(scenario);
	for (uint32_t utid = 0; utid < graph->utid_limit; utid++) {
		players[utid].scale = scenario->speedups ? 1 / scenario->speedups[utid] : 1;
		players[utid].group = replay->groups;
		players[utid].slots = scenario->slots;
		players[utid].skipped_delays =
			(scenario->doubt != DOUBT_WORST) *
				(1 << DELAY_GUESSED | 1 << DELAY_POLLED) |
			(scenario->doubt == DOUBT_BEST) *
				(1 << WAKE_UNKNOWN | graph->may_lack_children << WAKE_TASK);
		players[utid].skipped_waits = (scenario->doubt == DOUBT_BEST) << WAIT_GUESSED;
		players[utid].is_awaited =
			graph->threads[utid].is_awaited ||
			(graph->threads[utid].is_orphan && scenario->doubt != DOUBT_BEST) ||
			(graph->threads[utid].may_be_needed && scenario->doubt == DOUBT_WORST);
	}
	EACH_CURE(cure, scenario)
		apply_cure(replay, *cure);
	share_work(replay);
	for (uint32_t utid = 0; utid < graph->utid_limit; utid++) {
		replay->awaited += players[utid].is_awaited;
		replay->needed_ns += needed_ns_of(replay, utid);
		replay->skips_waits |= players[utid].skipped_waits;
	}
}
