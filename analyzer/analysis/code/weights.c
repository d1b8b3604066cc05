/*
 * The timeline knows how long each thread ran and waited; samples tell only in what code. So they
 * share out the timeline's time, and never add to it.
 *
 * A thread's running time on the critical path is shared among its samples that were taken on the
 * path, and the rest among the others. That is fair however often the path changes threads, as a
 * sample is as likely in any moment of CPU time as in any other:
 *
 *	on the path	 60 ms	 12 samples in insert			  60 ms, all critical
 *	off it		940 ms	  2 samples in insert, 186 in parse	  10 ms, and 930 ms
 *
 * A wait counts for its exact length, under the sample that sampled_waits.h finds for it.
 */
#include "analyzer/analysis/code/weights.h"

#include <math.h>

#include "analyzer/analysis/code/route.h"
#include "analyzer/analysis/code/short_runs.h"
#include "common/base/idmap.h"
#include "common/base/workers.h"

/* Waits are followed this far beyond the window, so that one that crosses an edge has its sample.
 */
#define MARGIN_NS (2 * ALWAYS_SAMPLED_WAIT_NS)

struct thread_time {
	int64_t running_ns[2];	  /* off the path, and on it */
	int64_t ran_ts;		  /* when it last got a CPU in the window */
	int64_t on_path_ns;	  /* up to the start of its stretch */
	int64_t wait_critical_ns; /* of its last wait */
};

struct weigher {
	struct weights *weights;
	const struct focus *focus;
	struct route route;
	struct sampled_waits *waits;
	struct thread_time *threads; /* by utid */
	struct idmap loan_numbers;
};

static void weigher_cleanup(struct weigher *weigher)
{
	route_cleanup(&weigher->route);
	sampled_waits_free(weigher->waits);
	free(weigher->threads);
	idmap_cleanup(&weigher->loan_numbers);
}

static int64_t time_in_window(const struct focus *focus, int64_t from_ts, int64_t to_ts)
{
	return MAX(MIN(to_ts, focus->end_ts) - MAX(from_ts, focus->start_ts), 0);
}

static struct weight *weight_for(struct weigher *weigher, const struct thread_wait *wait)
{
	const struct change *stretch = &wait->stretch;
	struct weights *weights = weigher->weights;
	struct borrowed_sample found =
		wait->sample ? (struct borrowed_sample){ wait->sample, .has_object = true }
			     : sampled_waits_borrow(weigher->waits, wait);

	if (!found.sample)
		return &weights->unsampled[stretch->utid].blocked[stretch->source];

	size_t index = samples_index(weights->samples, found.sample);
	uint64_t key = (uint64_t)stretch->utid << 32 | index;

	if (found.has_object && !found.is_of_kin)
		return &weights->of_samples[index];
	if (!idmap_get(&weigher->loan_numbers, key)) {
		*ARRAY_PUSH(weights->loans) =
			(struct loan){ stretch->utid, stretch->ts, .borrowed = found };
		idmap_put(&weigher->loan_numbers, key, weights->loans.count);
	}
	return &weights->loans.items[idmap_get(&weigher->loan_numbers, key) - 1].weight;
}

static void add_wait(struct weigher *weigher, const struct thread_wait *wait)
{
	const struct change *stretch = &wait->stretch;
	int64_t dur = time_in_window(weigher->focus, stretch->ts, wait->end_ts);

	if (!dur)
		return;

	struct weight *weight = weight_for(weigher, wait);

	weight->dur += dur;
	weight->critical_ns += weigher->threads[stretch->utid].wait_critical_ns;
	weight->waits++;
	weight->max_ns = MAX(weight->max_ns, dur);
	weight->source = stretch->source;
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct weigher *weigher = state;

	EACH_STEP(step, steps, count) {
		uint32_t utid = step->to.utid;

		if (!weigher->focus->threads[utid].selected || step->to.state == STATE_MOVED)
			continue;

		struct thread_time *thread = &weigher->threads[utid];
		int64_t critical_ns =
			route_time_until(&weigher->route, utid, step->to.ts) - thread->on_path_ns;

		thread->on_path_ns += critical_ns;
		if (step->from.state == STATE_RUNNING) {
			if (step->from.ts < weigher->focus->end_ts)
				thread->ran_ts = MAX(step->from.ts, weigher->focus->start_ts);
			thread->running_ns[true] += critical_ns;
			thread->running_ns[false] +=
				time_in_window(weigher->focus, step->from.ts, step->to.ts) -
				critical_ns;
		} else if (state_is_blocked(step->from.state)) {
			thread->wait_critical_ns = critical_ns;
		} else if (state_is_queued(step->from.state)) {
			weigher->weights->path_queued_ns += critical_ns;
		}

		const struct thread_wait *wait = sampled_waits_follow(weigher->waits, step);

		if (wait)
			add_wait(weigher, wait);
	}
}

/*
 * The most time that samples can stand for. Chance explains a shortfall of three standard
 * deviations, and interrupts one of a quarter. Beyond that, samples were lost or never taken, and
 * nothing says that the thread did the same then.
 */
static int64_t most_time_for(size_t count, double periods_ns)
{
	if (!count)
		return 0;

	double n = (double)count;

	return (int64_t)fmin(periods_ns * (1.25 + (3 * sqrt(n) + 3) / n), 0x1p62);
}

static void share_running(struct weigher *weigher, uint32_t utid, bool on_path)
{
	struct weights *weights = weigher->weights;
	const struct focus *focus = weigher->focus;
	size_t count, sharers = 0;
	const struct sample *list =
		samples_between(weights->samples, utid, focus->start_ts, focus->end_ts + 1, &count);
	size_t first = count ? samples_index(weights->samples, list) : 0;
	const bool *is_on_path = weigher->route.has_sample + first;
	double periods_ns = 0, passed_ns = 0;

	for (size_t i = 0; i < count; i++) {
		if (!list[i].is_blocked && is_on_path[i] == on_path) {
			periods_ns += (double)list[i].period_ns;
			sharers++;
		}
	}

	int64_t running_ns = weigher->threads[utid].running_ns[on_path], given_ns = 0;
	int64_t shared_ns = MIN(running_ns, most_time_for(sharers, periods_ns));

	for (size_t i = 0; i < count; i++) {
		if (list[i].is_blocked || is_on_path[i] != on_path)
			continue;
		passed_ns += (double)list[i].period_ns;

		int64_t dur = llround((double)shared_ns * (passed_ns / periods_ns)) - given_ns;

		weights->of_samples[first + i] =
			(struct weight){ .dur = dur, .critical_ns = on_path ? dur : 0 };
		given_ns += dur;
	}
	weights->unsampled[utid].running.dur += running_ns - given_ns;
	weights->unsampled[utid].running.critical_ns += on_path ? running_ns - given_ns : 0;
}

static struct short_run run_of(const struct weigher *weigher, uint32_t utid)
{
	const struct thread_time *thread = &weigher->threads[utid];

	return (struct short_run){ sampled_waits_kinship(weigher->waits, utid), thread->ran_ts,
				   thread->running_ns[false] + thread->running_ns[true] };
}

static void lend_to_short_runs(struct weigher *weigher)
{
	const struct focus *focus = weigher->focus;
	struct weights *weights = weigher->weights;
	AUTO(array) run_lenders lenders = { 0 };
	AUTO(array) ARRAY(uint32_t) borrowers = { 0 };

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		struct short_run run = run_of(weigher, utid);
		size_t count;
		const struct sample *list = samples_between(weights->samples, utid, focus->start_ts,
							    focus->end_ts + 1, &count);

		if (run.kinship.kin && run.running_ns &&
		    !short_runs_lend(&lenders, run, list, count))
			*ARRAY_PUSH(borrowers) = utid;
	}
	short_runs_sort(&lenders);
	ARRAY_EACH(utid, borrowers) {
		struct short_run run = run_of(weigher, *utid);
		const struct sample *sample = short_runs_borrow(&lenders, run);
		struct weight *unsampled = &weights->unsampled[*utid].running;

		if (!sample)
			continue;
		*ARRAY_PUSH(weights->loans) =
			(struct loan){ *utid, run.ts, { sample, true, false }, *unsampled };
		*unsampled = (struct weight){ 0 };
	}
}

struct route_search {
	struct weigher *weigher;
	struct store *store;
	const struct survey *survey;
	int rc;
	struct error err;
};

static void find_route(void *argument)
{
	struct route_search *search = argument;

	search->rc = route_find(&search->weigher->route, search->store, search->survey,
				search->weigher->weights->samples, &search->err);
}

static int find_route_and_waits(struct weigher *weigher, struct store *store,
				const struct survey *survey, struct window window,
				struct error *err)
{
	struct route_search search = { weigher, store, survey, .rc = 0 };
	struct work_group work = { 0 };

	workers_add(&work, find_route, &search);

	int rc = sampled_waits_find(store, survey->focus, window, weigher->weights->samples,
				    &weigher->waits, err);

	workers_wait(&work);
	if (rc == 0 && search.rc < 0)
		*err = search.err;
	return rc ?: search.rc;
}

int weights_find(struct weights *weights, struct store *store, const struct survey *survey,
		 struct error *err)
{
	const struct focus *focus = survey->focus;
	AUTO(weigher) struct weigher weigher = { .weights = weights, .focus = focus };
	struct window window = focus_window(focus);

	window.start_ts = MAX(window.start_ts - MARGIN_NS, window.origin_ts);
	window.end_ts = MIN(window.end_ts + MARGIN_NS, window.last_ts);

	int rc = window.start_ts == focus->start_ts && window.end_ts == focus->end_ts
			 ? 0
			 : samples_load_between(store, focus, window.start_ts, window.end_ts,
						&weights->own_samples, err);

	weights->samples = weights->own_samples ?: survey->samples;
	if (rc < 0 || !samples_count(weights->samples))
		return rc;
	weights->of_samples = mem_new(samples_count(weights->samples), sizeof(struct weight));
	weights->unsampled = mem_new(focus->utid_limit, sizeof(*weights->unsampled));
	weigher.threads = mem_new(focus->utid_limit, sizeof(*weigher.threads));
	rc = find_route_and_waits(&weigher, store, survey, window, err);
	if (rc == 0)
		rc = walk_all(store, window, take_steps, &weigher, err);
	if (rc < 0)
		return rc;
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		share_running(&weigher, utid, false);
		share_running(&weigher, utid, true);
	}
	lend_to_short_runs(&weigher);
	weights->has_path = weigher.route.exists;
	weights->path_ns = weigher.route.length_ns;
	return route_check(&weigher.route, err);
}

void weights_cleanup(struct weights *weights)
{
	samples_free(weights->own_samples);
	free(weights->of_samples);
	free(weights->unsampled);
	free(weights->loans.items);
}
