#include "analyzer/analysis/replay/predict.h"

#include <math.h>
#include <string.h>

#include "common/base/workers.h"

#define MAX_CURVE_CPUS 1024

static void plan_curve(int64_t usable, int64_t wanted, struct curve *curve)
{
	int64_t most = MIN(MAX(16, 2 * MAX(usable, wanted)), MAX_CURVE_CPUS);

	curve->count = 0;
	for (int64_t cpus = 1; cpus <= MAX_CPUS; cpus++)
		if (cpus == usable || cpus == wanted || (cpus <= most && !(cpus & (cpus - 1))))
			curve->points[curve->count++] = (struct prediction){ .cpus = cpus };
}

static bool skips_work_of(const struct scenario *scenario, uint32_t utid)
{
	EACH_CURE(cure, scenario)
		if ((*cure)->skips_work && (*cure)->members[utid])
			return true;
	return false;
}

static double total_work(const struct graph *graph, const struct scenario *scenario)
{
	const double *speedups = scenario->speedups;
	double work_ns = 0;

	for (uint32_t utid = 0; utid < graph->utid_limit; utid++)
		if (!skips_work_of(scenario, utid))
			work_ns += (double)graph->threads[utid].work_ns /
				   (speedups ? speedups[utid] : 1);
	return work_ns;
}

struct play {
	const struct graph *graph; /* NULL if it need not be played */
	struct scenario scenario;
	struct outcome outcome;
};

/* All the replays of a curve. */
struct plays {
	struct play baseline, span, best, worst;
	struct play points[MAX_CURVE_POINTS];
	struct play spans[MAX_CURVE_POINTS]; /* if the cure grows with the CPUs: each point's own */
	struct cure cures[MAX_CURVE_POINTS + 1]
			 [MAX_CURES];	       /* likewise; the last is for endless CPUs */
	struct play in_turn[MAX_CURVE_POINTS]; /* with the recorded job slots */
};

static void play(void *argument)
{
	struct play *one = argument;

	one->outcome = replay_play(one->graph, &one->scenario);
}

static void start(struct work_group *work, struct play *one, const struct graph *graph,
		  struct scenario scenario, double cpus, enum doubt doubt)
{
	scenario.cpus = cpus;
	scenario.doubt = doubt;
	*one = (struct play){ .graph = graph, .scenario = scenario };
	if (replay_fits_beside_others(graph))
		workers_add(work, play, one);
	else
		play(one);
}

static bool has_slots_cure(const struct scenario *scenario)
{
	EACH_CURE(cure, scenario)
		if ((*cure)->slots)
			return true;
	return false;
}

/* A cure that fills the CPUs that were usable, with split work or with jobs, fills any number. */
static bool grows(const struct scenario *scenario)
{
	EACH_CURE(cure, scenario)
		if ((*cure)->fills_cpus)
			return true;
	return has_slots_cure(scenario);
}

/* The result borrows `cures`. */
static struct scenario fit(const struct scenario *scenario, int64_t cpus, struct cure *cures)
{
	struct scenario fitted = *scenario;

	EACH_CURE(given, scenario) {
		struct cure *cure = &cures[given - scenario->cures];

		*cure = **given;
		cure->width *= cure->fills_cpus ? (double)cpus / scenario->cpus : 1;
		cure->width = MIN(cure->width, cure->most_width ?: INFINITY);
		cure->slots = cure->slots ? cpus : 0;
		fitted.cures[cure - cures] = cure;
	}
	return fitted;
}

/* The same change, but with the job slots that were recorded. */
static struct scenario without_slots(const struct scenario *scenario)
{
	struct scenario rest = *scenario;
	size_t count = 0;

	rest.slots = 0;
	memset(rest.cures, 0, sizeof(rest.cures));
	EACH_CURE(cure, scenario)
		if (!(*cure)->slots)
			rest.cures[count++] = *cure;
	return rest;
}

static void play_all(struct plays *plays, const struct graph *graph,
		     const struct scenario *scenario, const struct curve *curve)
{
	struct scenario unchanged = { scenario->cpus, .keeps_losses = scenario->keeps_losses };
	const struct cure *cure = scenario->cures[0];
	struct play *widest = &plays->points[curve->count - 1];
	struct work_group first = { 0 }, rest = { 0 };
	struct scenario endless = fit(scenario, MAX_CPUS, plays->cures[MAX_CURVE_POINTS]);
	struct scenario fitted[MAX_CURVE_POINTS];

	for (size_t i = 0; i < curve->count; i++)
		fitted[i] = fit(scenario, curve->points[i].cpus, plays->cures[i]);
	start(&first, widest, graph, fitted[curve->count - 1],
	      (double)curve->points[curve->count - 1].cpus, DOUBT_LIKELY);
	start(&rest, &plays->span, graph, endless, INFINITY, DOUBT_LIKELY);
	if (graph->has_guesses || graph->has_unknown_delays || graph->has_orphans)
		start(&rest, &plays->best, graph, endless, INFINITY, DOUBT_BEST);
	if (graph->has_guesses)
		start(&rest, &plays->worst, graph, endless, INFINITY, DOUBT_WORST);
	if (graph->original || scenario->speedups || scenario->slots || cure)
		start(&rest, &plays->baseline, graph->original ?: graph, unchanged, scenario->cpus,
		      DOUBT_LIKELY);
	workers_wait(&first);
	for (size_t i = 0; i < curve->count; i++) {
		size_t cpus = curve->points[i].cpus;

		/* While each thread has a CPU, more of them change nothing. */
		if (!cure && cpus > 1 && cpus >= widest->outcome.most_working)
			plays->points[i].outcome = widest->outcome;
		else if (i + 1 < curve->count)
			start(&rest, &plays->points[i], graph, fitted[i], (double)cpus,
			      DOUBT_LIKELY);
		if (grows(scenario))
			start(&rest, &plays->spans[i], graph, fitted[i], INFINITY,
			      graph->has_guesses ? DOUBT_WORST : DOUBT_LIKELY);
		/* Jobs that ran one at a time may each have needed the one before. */
		if (graph->has_one_slot && (scenario->slots || has_slots_cure(scenario)))
			start(&rest, &plays->in_turn[i], graph, without_slots(&fitted[i]),
			      (double)cpus, DOUBT_LIKELY);
	}
	workers_wait(&rest);
	for (size_t i = 0; i < curve->count && !plays->baseline.graph; i++)
		if ((double)curve->points[i].cpus == scenario->cpus)
			plays->baseline.outcome = plays->points[i].outcome;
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
	struct plays plays = { 0 };

	plan_curve((int64_t)scenario->cpus, wanted_cpus, out);
	play_all(&plays, graph, scenario, out);

	double request_ns = plays.span.outcome.request_ns,
	       work_ns = total_work(graph, scenario) + plays.span.outcome.served_ns - request_ns;
	struct outcome span = plays.span.outcome,
		       best = plays.best.graph ? plays.best.outcome : span;
	struct outcome worst = plays.worst.graph ? plays.worst.outcome : span;
	double baseline_ns = plays.baseline.outcome.wall_ns;
	double ratio = baseline_ns / (double)MAX(graph->recorded_ns, 1);

	double span_ns = span.wall_ns;

	/* With job slots, more CPUs can give a worse order. */
	for (size_t i = 0; i < out->count; i++)
		span_ns = fmin(span_ns, plays.points[i].outcome.wall_ns);
	out->misfit = ratio > WORK_ALLOWANCE ? ratio : 0;
	for (size_t i = 0; i < out->count; i++) {
		struct prediction *one = &out->points[i];

		worst = plays.spans[i].graph ? plays.spans[i].outcome : worst;

		double cpus = (double)one->cpus, estimate_ns = plays.points[i].outcome.wall_ns;
		/* With a CPU for each thread that can work at once, the chain never queues. */
		double beside_ns = (double)worst.most_working <= cpus && !grows(scenario)
					   ? 0
					   : work_ns - worst.chain_work_ns;
		double upper_ns = (double)graph->blind_ns + request_ns + worst.wall_ns +
				  (beside_ns + (double)graph->unseen_ns) / cpus;
		double lower_ns = fmax(
			(work_ns - (double)graph->optional_ns + request_ns - span.wait_work_ns) /
				cpus / WORK_ALLOWANCE,
			stretch(best.wall_ns, best, 1 / WORK_ALLOWANCE) + request_ns -
				span.wait_work_ns);
		struct outcome in_turn = plays.in_turn[i].outcome;

		upper_ns = fmax(stretch(fmax(upper_ns, estimate_ns), worst, WORK_ALLOWANCE),
				stretch(in_turn.wall_ns, in_turn, WORK_ALLOWANCE));
		/* On as many CPUs, a change that helps does not make the job slower than it was.
		 */
		if (cpus >= scenario->cpus && estimate_ns <= baseline_ns)
			upper_ns = fmin(upper_ns, fmax(baseline_ns, (double)graph->recorded_ns) *
							  WORK_ALLOWANCE);
		/* The job may have slots that the survey has missed, or sleep only for want of one.
		 */
		if (scenario->slots && (!graph->has_slots || graph->sleeps_for_slots))
			lower_ns = fmin(lower_ns, work_ns / cpus / WORK_ALLOWANCE);
		lower_ns /= out->misfit ?: 1;
		one->work_ns = llround(work_ns - span.served_ns);
		one->daemon_ns = llround(span.served_ns);
		one->span_ns = llround(span_ns);
		one->estimate_ns = llround(estimate_ns);
		one->lower_ns = llround(fmin(lower_ns, estimate_ns));
		one->upper_ns = llround(upper_ns);
		one->baseline_ns = llround(baseline_ns);
	}
	return spill_check(graph->spill, err);
}
