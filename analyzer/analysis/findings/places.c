#include "analyzer/analysis/findings/places.h"

#include "common/base/idmap.h"

/* With a smaller share, a function is one among many, and naming it would mislead. */
#define LEAST_FUNCTION_SHARE 0.2
/* An object is named if most of the waiting was for it. */
#define LEAST_OBJECT_SHARE 0.5
/* Fewer running samples than this could all be chance. */
#define LEAST_WORK_SAMPLES 5

struct witness {
	const struct sample *sample;
	const struct stack *stack;
	double weight;
};

typedef ARRAY(struct witness) witness_list;

/* The witnesses that share a key. */
struct faction {
	struct witness heaviest;
	double weight;
	uint64_t key;
};

/* Each yields 0 for a witness that has no such thing. */
static uint64_t object_key(const struct witness *witness)
{
	return witness->sample->object_id;
}

static uint64_t function_key(const struct witness *witness)
{
	return witness->stack->user ? witness->stack->user->function_id : 0;
}

static uint64_t line_key(const struct witness *witness)
{
	return (uint64_t)(uint32_t)witness->stack->user->line + 1;
}

/* Finds the heaviest key. If that has `least_share` of the weight, drops the other witnesses. */
static double elect(witness_list *witnesses, uint64_t (*key_of)(const struct witness *),
		    double least_share, struct witness *heaviest)
{
	AUTO(array) ARRAY(struct faction) factions = { 0 };
	AUTO(idmap) struct idmap numbers = { 0 };
	struct faction best = { 0 };
	double total = 0;
	size_t kept = 0;

	ARRAY_EACH(witness, *witnesses) {
		uint64_t key = key_of(witness);
		uint32_t number = idmap_get(&numbers, key);

		if (!number) {
			ARRAY_PUSH(factions)->key = key;
			idmap_put(&numbers, key, number = factions.count);
		}

		struct faction *faction = &factions.items[number - 1];

		total += witness->weight;
		faction->weight += witness->weight;
		if (witness->weight > faction->heaviest.weight)
			faction->heaviest = *witness;
		if (key && faction->weight > best.weight)
			best = *faction;
	}
	if (!best.key || best.weight < least_share * total)
		return 0;
	ARRAY_EACH(witness, *witnesses)
		if (key_of(witness) == best.key)
			witnesses->items[kept++] = *witness;
	witnesses->count = kept;
	*heaviest = best.heaviest;
	return best.weight / total;
}

static struct place place_of(const struct samples *samples, witness_list *witnesses)
{
	struct place place = { 0 };
	struct witness heaviest;

	if (elect(witnesses, object_key, LEAST_OBJECT_SHARE, &heaviest) &&
	    samples_object(samples, heaviest.sample->object_id)->name) {
		place.object = samples_object(samples, heaviest.sample->object_id);
		place.call = heaviest.sample->call;
	}
	place.share = elect(witnesses, function_key, LEAST_FUNCTION_SHARE, &heaviest);
	if (place.share && elect(witnesses, line_key, 0, &heaviest)) {
		place.frame = heaviest.stack->user;
		place.leaf = heaviest.stack->leaf;
		place.call = heaviest.sample->call;
	} else if (witnesses->count) {
		place.leaf = witnesses->items->stack->leaf;
	}
	return place;
}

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

		return its->weight && charge->cause.kind == finding->kind &&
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
					   (double)sample->period_ns };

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

struct places places_find(const struct diagnosis *diagnosis, const struct finding *finding)
{
	const struct survey *survey = &diagnosis->survey;
	AUTO(inquiry) struct inquiry inquiry = { diagnosis, finding, .work = { 0 } };
	struct places places = { 0 };
	enum kind kind = finding->kind;

	/* What a thread that only waits for a CPU or a slot was about to run is beside the point.
	 */
	if (!diagnosis->blame.sample_charges || kind == KIND_JOB_LIMIT || kind == KIND_FORK_STORM ||
	    (kind_is_queued(kind) && kind != KIND_SPINNING))
		return places;
	ARRAY_EACH(charge, finding->charges)
		inquiry.has_bucket[(*charge)->bucket] = true;
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		hear_thread(&inquiry, utid);
	if (inquiry.work.count >= LEAST_WORK_SAMPLES)
		places.work = place_of(survey->samples, &inquiry.work);
	places.wait = place_of(survey->samples,
			       kind == KIND_SPINNING || (kind == KIND_LOCK &&
							 inquiry.spins.count > inquiry.waits.count)
				       ? &inquiry.spins
				       : &inquiry.waits);
	return places;
}

const struct place *places_main(const struct places *places, enum kind kind)
{
	if (kind == KIND_PIPELINE && !places->work.frame)
		return &places->wait;
	return kind == KIND_SATURATED || (kind_is_running(kind) && kind != KIND_LOCK)
		       ? &places->work
		       : &places->wait;
}
