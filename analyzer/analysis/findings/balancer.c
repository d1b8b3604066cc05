#include "analyzer/analysis/findings/balancer.h"

/* A thread's first moves may be those that its exec and its affinity made. */
#define SETTLING_MOVES 2
/* A loss of this part of the wall time is worth knowing, whatever its cause. */
#define LAG_PARTS 10

struct rover {
	uint32_t moves;
	int cpu; /* that it last ran on, plus 1 */
	bool is_charged;
};

struct roaming {
	struct rover *threads; /* by utid */
	int *links; /* by CPU: a lower one that threads moved to or from, or else itself */
};

static void roaming_cleanup(struct roaming *roaming)
{
	free(roaming->threads);
	free(roaming->links);
}

static int first_linked(const struct roaming *roaming, int cpu)
{
	while (roaming->links[cpu] != cpu)
		cpu = roaming->links[cpu];
	return cpu;
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct roaming *roaming = state;

	EACH_STEP(step, steps, count) {
		struct rover *thread = &roaming->threads[step->to.utid];
		int last = thread->cpu - 1;

		if (step->to.state != STATE_RUNNING || !thread->is_charged || last == step->to.cpu)
			continue;
		thread->cpu = step->to.cpu + 1;
		if (last < 0 || ++thread->moves <= SETTLING_MOVES)
			continue;

		int from = first_linked(roaming, last), to = first_linked(roaming, step->to.cpu);

		roaming->links[MAX(from, to)] = MIN(from, to);
	}
}

static bool links_usable_cpus(const struct roaming *roaming, const struct focus *focus)
{
	unsigned firsts = 0;

	for (int cpu = 0; cpu < (int)focus->cpu_limit; cpu++)
		firsts += cpulist_has(&focus->usable_cpus, cpu) && roaming->links[cpu] == cpu;
	return firsts == 1;
}

int balancer_explains(const struct diagnosis *diagnosis, const struct finding *finding,
		      struct store *store, struct error *err)
{
	const struct survey *survey = &diagnosis->survey;
	const struct focus *focus = survey->focus;
	int64_t free_ns = 0;

	if (finding->cure.added_cpus ||
	    finding->cost_ns * LAG_PARTS > survey->last_ts - survey->first_ts ||
	    diagnosis->blame.team_peaks[survey->threads[finding->cause.utid].team] <= survey->cpus)
		return 0;

	AUTO(roaming)
	struct roaming roaming = { mem_new(focus->utid_limit, sizeof(*roaming.threads)),
				   mem_new(focus->cpu_limit, sizeof(*roaming.links)) };

	for (unsigned cpu = 0; cpu < focus->cpu_limit; cpu++)
		roaming.links[cpu] = (int)cpu;
	ARRAY_EACH(charge, finding->charges)
		roaming.threads[(*charge)->cause.utid].is_charged = true;

	int rc = walk_all(store, focus_window(focus), take_steps, &roaming, err);

	ARRAY_EACH(charge, finding->charges)
		if (roaming.threads[(*charge)->cause.utid].moves > SETTLING_MOVES)
			free_ns += (*charge)->own_ns;
	return rc < 0 ? rc : 2 * free_ns > finding->own_ns && links_usable_cpus(&roaming, focus);
}
