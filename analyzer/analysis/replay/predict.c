#include "analyzer/analysis/replay/predict.h"

#include <math.h>

#define MAX_CURVE_CPUS 1024
/* Making a request and sleeping on it takes up to this much CPU time, which goes with the wait. */
#define MAX_WAIT_WORK_NS (50 * NS_PER_US)

static void plan_curve(int64_t usable, int64_t wanted, struct curve *curve)
{
	int64_t most = MIN(MAX(16, 2 * MAX(usable, wanted)), MAX_CURVE_CPUS);

	curve->count = 0;
	for (int64_t cpus = 1; cpus <= MAX_CPUS; cpus++)
		if (cpus == usable || cpus == wanted || (cpus <= most && !(cpus & (cpus - 1))))
			curve->points[curve->count++] = (struct prediction){ .cpus = cpus };
}

static double total_work(const struct graph *graph, const struct scenario *scenario)
{
	const struct cure *cure = scenario->cures[0];
	const double *speedups = scenario->speedups;
	double work_ns = 0;

	for (uint32_t utid = 0; utid < graph->utid_limit; utid++)
		if (!cure || !cure->skips_work || !cure->members[utid])
			work_ns += (double)graph->threads[utid].work_ns /
				   (speedups ? speedups[utid] : 1);
	return work_ns;
}

static struct outcome play_on(const struct graph *graph, struct scenario scenario, double cpus)
{
	scenario.cpus = cpus;
	return replay_play(graph, &scenario);
}

static struct outcome span_if(const struct graph *graph, struct scenario scenario, enum doubt doubt)
{
	scenario.doubt = doubt;
	return play_on(graph, scenario, INFINITY);
}

/* A time that includes the waits of that chain, if all the rest is work that takes `factor` as
 * long. */
static double stretch(double wall_ns, struct outcome chain, double factor)
{
	double waits_ns = chain.wall_ns - chain.chain_work_ns;

	return waits_ns + (wall_ns - waits_ns) * factor;
}

int predict_curve(const struct graph *graph, const struct scenario *scenario, int64_t wanted_cpus,
		  struct curve *out, struct error *err)
{
	struct scenario unchanged = { scenario->cpus, .keeps_losses = scenario->keeps_losses };
	double baseline_ns = replay_play(graph->original ?: graph, &unchanged).wall_ns;
	double work_ns = total_work(graph, scenario);
	struct outcome span = span_if(graph, *scenario, DOUBT_LIKELY);
	struct outcome best = graph->has_guesses || graph->has_unknown_delays
				      ? span_if(graph, *scenario, DOUBT_BEST)
				      : span;
	struct outcome worst = graph->has_guesses ? span_if(graph, *scenario, DOUBT_WORST) : span;
	bool adds_slots = scenario->slots || (scenario->cures[0] && scenario->cures[0]->slots);

	unchanged.speedups = scenario->speedups;
	plan_curve((int64_t)scenario->cpus, wanted_cpus, out);
	for (struct prediction *one = out->points; one < out->points + out->count; one++) {
		double cpus = (double)one->cpus,
		       estimate_ns = play_on(graph, *scenario, cpus).wall_ns;
		double upper_ns = (double)graph->blind_ns + worst.wall_ns +
				  (work_ns + (double)(graph->served_ns + graph->unseen_ns) -
				   worst.chain_work_ns) /
					  cpus;
		double lower_ns = fmax(work_ns / cpus / WORK_ALLOWANCE,
				       stretch(best.wall_ns, best, 1 / WORK_ALLOWANCE));

		lower_ns = fmax(lower_ns - (double)(span.cured_waits * MAX_WAIT_WORK_NS), 0);
		/* Jobs that ran one at a time may each have needed the one before. */
		if (graph->has_one_slot && adds_slots)
			upper_ns = fmax(upper_ns, play_on(graph, unchanged, cpus).wall_ns);
		upper_ns = fmax(upper_ns, estimate_ns);
		one->work_ns = llround(work_ns);
		one->span_ns = llround(span.wall_ns);
		one->estimate_ns = llround(estimate_ns);
		one->lower_ns = llround(fmin(lower_ns, estimate_ns));
		one->upper_ns = llround(stretch(upper_ns, worst, WORK_ALLOWANCE));
		one->baseline_ns = llround(baseline_ns);
	}
	return spill_check(graph->spill, err);
}
