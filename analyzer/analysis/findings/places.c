#include "analyzer/analysis/findings/places.h"

#include "analyzer/analysis/findings/culprits.h"

struct inquiry {
	const struct diagnosis *diagnosis;
	const struct finding *finding;
	bool has_bucket[BLAME_BUCKETS];
	witness_list work, waits, spins;
};

static void inquiry_cleanup(struct inquiry *inquiry)
{
	free(inquiry->work.items);
	free(inquiry->waits.items);
	free(inquiry->spins.items);
}

static bool is_meanwhile(const struct inquiry *inquiry, int64_t ts)
{
	const struct buckets *buckets = &inquiry->diagnosis->blame.buckets;

	ts = MIN(MAX(ts, buckets->start_ts), buckets->end_ts - 1);
	return inquiry->has_bucket[(ts - buckets->start_ts) / buckets->width];
}

/* How much the sample, which does not spin, tells of the finding. */
static double weight_of(const struct inquiry *inquiry, uint32_t utid, const struct sample *sample)
{
	const struct survey *survey = &inquiry->diagnosis->survey;
	const struct blame *blame = &inquiry->diagnosis->blame;
	const struct finding *finding = inquiry->finding;
	const struct sample_charge *its =
		&blame->sample_charges[samples_index(survey->samples, sample)];

	if (survey->subject == SUBJECT_JOB) {
		const struct charge *charge = &blame->charges.items[its->charge];

		return its->weight && !its->may_lack_lock && charge->cause.kind == finding->kind &&
				       charge->finding ==
					       finding - inquiry->diagnosis->findings.items + 1
			       ? its->weight
			       : 0;
	}
	if (survey->threads[utid].role != survey->threads[finding->cause.utid].role ||
	    !is_meanwhile(inquiry, sample->ts))
		return 0;
	if (!sample->is_blocked)
		return (double)sample->period_ns;
	if (finding->kind == KIND_SATURATED)
		return its->kind == KIND_SLEEP || its->kind == KIND_EXTERNAL ? its->weight : 0;
	return its->kind == finding->kind ? its->weight : 0;
}

static void hear_thread(struct inquiry *inquiry, uint32_t utid)
{
	const struct survey *survey = &inquiry->diagnosis->survey;
	const struct finding *finding = inquiry->finding;
	size_t count;
	const struct sample *samples = samples_of(survey->samples, utid, &count);

	for (size_t i = 0; i < count; i++) {
		const struct sample *sample = &samples[i];
		struct witness witness = { sample, samples_stack(survey->samples, sample->stack_id),
					   (double)sample->period_ns, utid };

		if (survey_sample_spins(survey, sample)) {
			if (finding->kind == KIND_SPINNING ||
			    (survey->threads[utid].team ==
				     survey->threads[finding->cause.utid].team &&
			     is_meanwhile(inquiry, sample->ts)))
				*ARRAY_PUSH(inquiry->spins) = witness;
		} else if ((witness.weight = weight_of(inquiry, utid, sample))) {
			witness_list *list = sample->is_blocked ? &inquiry->waits : &inquiry->work;

			*ARRAY_PUSH(*list) = witness;
		}
	}
}

/*
 * Samples are too far apart to show when in each round its peers spun. So a straggler's functions
 * count by how much longer it ran them than a peer did.
 */
static void weigh_by_excess(struct inquiry *inquiry)
{
	const struct survey *survey = &inquiry->diagnosis->survey;
	uint32_t straggler = inquiry->finding->cause.utid, peers = 0;
	AUTO(mem) struct {
		double own_ns, peers_ns;
	} *times = mem_new(samples_function_limit(survey->samples), sizeof(*times));

	inquiry->work.count = 0;
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		size_t count;
		const struct sample *samples = samples_of(survey->samples, utid, &count);

		if (survey->threads[utid].team != survey->threads[straggler].team)
			continue;
		peers += count && utid != straggler;
		for (const struct sample *at = samples; at < samples + count; at++) {
			const struct stack *stack = samples_stack(survey->samples, at->stack_id);
			double ns = (double)at->period_ns;

			if (at->is_blocked || !stack->user || survey_sample_spins(survey, at) ||
			    !is_meanwhile(inquiry, at->ts))
				continue;
			if (utid != straggler) {
				times[stack->user->function_id].peers_ns += ns;
				continue;
			}
			times[stack->user->function_id].own_ns += ns;
			*ARRAY_PUSH(inquiry->work) = (struct witness){ at, stack, ns, utid };
		}
	}
	ARRAY_EACH(witness, inquiry->work) {
		uint32_t id = witness->stack->user->function_id;

		witness->weight *=
			MAX(1 - times[id].peers_ns / MAX(peers, 1) / times[id].own_ns, 0);
	}
}

/* A runtime's helpers wait for work, and the lock's holder wakes them too. They have no frame of
 * the user's. */
static void drop_helpers(witness_list *waits)
{
	size_t kept = 0;

	ARRAY_EACH(witness, *waits)
		kept += witness->stack->user != NULL;
	if (kept < REPEATED_WAKES)
		return;
	kept = 0;
	ARRAY_EACH(witness, *waits)
		if (witness->stack->user)
			waits->items[kept++] = *witness;
	waits->count = kept;
}

/* A function with only one caller says enough by itself. */
static bool has_other_callers(const struct survey *survey, const struct place *place)
{
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		size_t count;
		const struct sample *samples = samples_of(survey->samples, utid, &count);

		for (size_t i = 0; i < count; i++) {
			const struct stack *stack =
				samples_stack(survey->samples, samples[i].stack_id);
			const struct frame *caller =
				stack->user && stack->user->function_id == place->frame->function_id
					? place_caller_in(stack)
					: NULL;

			if (caller && caller->function_id != place->caller->function_id)
				return true;
		}
	}
	return false;
}

/* The witnesses are in the order of their threads. */
static uint32_t count_threads(const witness_list *witnesses)
{
	uint32_t count = 0;

	for (size_t i = 0; i < witnesses->count; i++)
		count += !i || witnesses->items[i].utid != witnesses->items[i - 1].utid;
	return count;
}

static void hear_pause(struct inquiry *inquiry, const struct pause *pause, uint32_t utid)
{
	const struct samples *all = inquiry->diagnosis->survey.samples;
	size_t count;
	const struct sample *samples =
		samples_between(all, utid, pause->start_ts, pause->end_ts, &count);

	for (const struct sample *sample = samples; sample < samples + count; sample++)
		if (sample->is_blocked != (utid == pause->utid))
			*ARRAY_PUSH(*(sample->is_blocked ? &inquiry->waits : &inquiry->work)) =
				(struct witness){ sample, samples_stack(all, sample->stack_id),
						  sample->is_blocked
							  ? (double)(pause->end_ts - sample->ts)
							  : (double)sample->period_ns,
						  utid };
}

/* A stopper in the user's own code is no collector. The others wait for its lock, as for a
 * writer's. */
static struct places places_of_pauses(struct inquiry *inquiry)
{
	const struct survey *survey = &inquiry->diagnosis->survey;
	uint32_t stopper = cause_culprit(&inquiry->finding->cause),
		 upid = survey->focus->threads[stopper].upid;
	struct places places = { 0 };

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		ARRAY_EACH(pause, survey->pauses) {
			if (survey->focus->threads[utid].upid != upid)
				break;
			if (pause->utid == stopper)
				hear_pause(inquiry, pause, utid);
		}
	if (inquiry->work.count >= LEAST_WORK_SAMPLES && !survey->threads[stopper].keeps_house)
		places.work = place_of(survey->samples, &inquiry->work);
	if (!places.work.frame)
		return (struct places){ 0 };
	places.work.caller = NULL;
	places.wait = place_of(survey->samples, &inquiry->waits);
	places.work.object = places.wait.object;
	return places;
}

struct places places_find(const struct diagnosis *diagnosis, const struct finding *finding)
{
	const struct survey *survey = &diagnosis->survey;
	AUTO(inquiry) struct inquiry inquiry = { diagnosis, finding, .work = { 0 } };
	struct places places = { 0 };
	enum kind kind = finding->kind;

	if (kind == KIND_STALL)
		return (struct places){ .wait = stalls_longest(diagnosis, finding)->place };
	/* What a thread that only waits for a CPU or a slot was about to run is beside the point.
	 */
	if (!diagnosis->blame.sample_charges || kind == KIND_JOB_LIMIT || kind == KIND_FORK_STORM ||
	    (kind_is_queued(kind) && kind != KIND_SPINNING))
		return places;
	if (kind == KIND_PAUSE)
		return places_of_pauses(&inquiry);
	ARRAY_EACH(charge, finding->charges)
		inquiry.has_bucket[(*charge)->bucket] = true;
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		hear_thread(&inquiry, utid);
	if (kind == KIND_STRAGGLER && !diagnosis->blame.pools &&
	    inquiry.spins.count >= LEAST_WORK_SAMPLES &&
	    (double)finding->culprit_ns >= SOLE_SHARE * (double)finding->kind_ns)
		weigh_by_excess(&inquiry);
	if (inquiry.work.count >= LEAST_WORK_SAMPLES &&
	    !((kind == KIND_SATURATED || (kind == KIND_LOCK && diagnosis->blame.pools)) &&
	      pool_mostly_sleeps(
		      &diagnosis->blame.pools[survey->threads[finding->cause.utid].role])))
		places.work = place_of(survey->samples, &inquiry.work);
	if (places.work.caller && !has_other_callers(survey, &places.work))
		places.work.caller = NULL;
	if (kind == KIND_LOCK)
		drop_helpers(&inquiry.waits);

	witness_list *waits = kind == KIND_SPINNING || (kind == KIND_LOCK &&
							inquiry.spins.count > inquiry.waits.count)
				      ? &inquiry.spins
				      : &inquiry.waits;

	places.wait = place_of(survey->samples, waits);
	places.waiters = places.wait.frame || places.wait.object ? count_threads(waits) : 0;
	return places;
}

const struct place *places_main(const struct places *places, enum kind kind)
{
	if ((kind == KIND_PIPELINE || kind == KIND_SATURATED) && !places->work.frame)
		return &places->wait;
	return kind == KIND_SATURATED || kind == KIND_PAUSE ||
			       (kind_is_running(kind) && kind != KIND_LOCK)
		       ? &places->work
		       : &places->wait;
}
