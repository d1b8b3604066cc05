#include "analyzer/analysis/findings/phases.h"

/* A finding tells a stretch's story if it has this part of it. A straggler never has it all. */
#define STORY_PARTS 5
/* A shorter phase would not show under a chart, so it joins a neighbour. */
#define LEAST_BUCKETS 5
/* A healthy phase beside another, or within one finding, tells less, so it has to be longer. */
#define LEAST_HEALTHY_BUCKETS 20

struct phase_builder {
	const struct diagnosis *diagnosis;
	size_t first_charges[BLAME_BUCKETS + 1]; /* by bucket */
	double *weights;			 /* by utid, and then by role; zero between uses */
};

static uint32_t thread_of(const struct charge *charge, unsigned finding)
{
	if (finding)
		return charge->finding == finding ? cause_culprit(&charge->cause) : 0;
	return charge->cause.utid;
}

static unsigned find_finding(const struct phase_builder *builder, const struct phase *phase)
{
	const struct blame *blame = &builder->diagnosis->blame;
	double weights[MAX_FINDINGS + 1] = { 0 };
	unsigned best = 0;

	for (size_t i = builder->first_charges[phase->first];
	     i < builder->first_charges[phase->end]; i++)
		weights[blame->charges.items[i].finding] +=
			diagnosis_weight(builder->diagnosis, &blame->charges.items[i]);
	weights[0] = (double)(buckets_start(&blame->buckets, phase->end) -
			      buckets_start(&blame->buckets, phase->first)) /
		     STORY_PARTS;
	for (unsigned rank = 1; rank <= MAX_FINDINGS; rank++)
		best = weights[rank] > weights[best] ? rank : best;
	return best;
}

/* Of the role with the most time in the phase, the thread with the most. */
static uint32_t find_thread(const struct phase_builder *builder, const struct phase *phase)
{
	const struct survey *survey = &builder->diagnosis->survey;
	const struct charge *charges = builder->diagnosis->blame.charges.items;
	size_t first = builder->first_charges[phase->first],
	       end = builder->first_charges[phase->end];
	double *by_utid = builder->weights, *by_role = by_utid + survey->focus->utid_limit;
	uint32_t best = 0;

	/* A service has no path, and its charges that made no finding are hiccups. */
	if (!phase->finding && survey->subject != SUBJECT_JOB)
		return 0;
	for (size_t i = first; i < end; i++) {
		uint32_t utid = thread_of(&charges[i], phase->finding);

		by_utid[utid] += utid ? (double)charges[i].own_ns : 0;
		by_role[survey->threads[utid].role] += utid ? (double)charges[i].own_ns : 0;
	}
	for (size_t i = first; i < end; i++) {
		uint32_t utid = thread_of(&charges[i], phase->finding);
		int order = COMPARE(by_role[survey->threads[utid].role],
				    by_role[survey->threads[best].role]);

		best = order > 0 || (!order && by_utid[utid] > by_utid[best]) ? utid : best;
	}
	for (size_t i = first; i < end; i++) {
		uint32_t utid = thread_of(&charges[i], phase->finding);

		by_utid[utid] = by_role[survey->threads[utid].role] = 0;
	}
	return best;
}

static bool has_same_story(const struct survey *survey, const struct phase *a,
			   const struct phase *b)
{
	return a->finding == b->finding &&
	       (a->finding || survey->threads[a->utid].role == survey->threads[b->utid].role);
}

static void merge_alike(const struct survey *survey, phase_list *phases)
{
	size_t kept = 0;

	ARRAY_EACH(phase, *phases) {
		if (kept && has_same_story(survey, &phases->items[kept - 1], phase))
			phases->items[kept - 1].end = phase->end;
		else
			phases->items[kept++] = *phase;
	}
	phases->count = kept;
}

static size_t length_of(const struct phase *phase)
{
	return phase->end - phase->first;
}

/* The neighbour that a phase should join, or NULL if it is long enough to stand alone. */
static const struct phase *neighbour_to_join(const phase_list *phases, const struct phase *phase)
{
	const struct phase *sides[] = { phase > phases->items ? phase - 1 : NULL,
					phase + 1 < phases->items + phases->count ? phase + 1
										  : NULL };
	const struct phase *host = NULL;
	bool is_pause = sides[0] && sides[1] && sides[0]->finding == sides[1]->finding &&
			length_of(phase) < MIN(length_of(sides[0]), length_of(sides[1]));

	for (size_t i = 0; i < LENGTH_OF(sides); i++) {
		bool tells_little = !phase->finding && sides[i] && (!sides[i]->finding || is_pause);

		if (!sides[i] ||
		    length_of(phase) >= (tells_little ? LEAST_HEALTHY_BUCKETS : LEAST_BUCKETS))
			continue;
		/* A finding's phase keeps its true edges, where another neighbour will do. */
		if (!host || (COMPARE(!sides[i]->finding, !host->finding)
				      ?: COMPARE(length_of(sides[i]), length_of(host))) > 0)
			host = sides[i];
	}
	return host;
}

/* Gives the shortest phase that is too short a neighbour's story. Yields false if there is none. */
static bool dissolve_shortest(phase_list *phases)
{
	struct phase *shortest = NULL;

	ARRAY_EACH(phase, *phases)
		if (neighbour_to_join(phases, phase) &&
		    (!shortest || length_of(phase) < length_of(shortest)))
			shortest = phase;
	if (!shortest)
		return false;

	const struct phase *host = neighbour_to_join(phases, shortest);

	shortest->finding = host->finding;
	shortest->utid = host->utid;
	return true;
}

void phases_find(const struct diagnosis *diagnosis, phase_list *out)
{
	const struct survey *survey = &diagnosis->survey;
	const struct blame *blame = &diagnosis->blame;
	AUTO(mem)
	double *weights =
		mem_new(survey->focus->utid_limit + survey->role_count + 1, sizeof(double));
	struct phase_builder builder = { diagnosis, .weights = weights };

	ARRAY_EACH(charge, blame->charges)
		builder.first_charges[charge->bucket + 1]++;
	for (size_t bucket = 0; bucket < blame->buckets.count; bucket++) {
		struct phase *phase = ARRAY_PUSH(*out);

		builder.first_charges[bucket + 1] += builder.first_charges[bucket];
		*phase = (struct phase){ .first = bucket, .end = bucket + 1 };
		phase->finding = find_finding(&builder, phase);
		phase->utid = find_thread(&builder, phase);
	}
	do
		merge_alike(survey, out);
	while (dissolve_shortest(out));
	ARRAY_EACH(phase, *out) {
		/* Many short rounds with a finding may have joined the stretches between them. */
		phase->finding = phase->finding ?: find_finding(&builder, phase);
		phase->utid = find_thread(&builder, phase);
	}
	merge_alike(survey, out);
	ARRAY_EACH(phase, *out) {
		for (size_t bucket = phase->first; bucket < phase->end; bucket++)
			phase->running += (double)blame->used_ns[bucket];
		phase->running /= (double)(buckets_start(&blame->buckets, phase->end) -
					   buckets_start(&blame->buckets, phase->first));
	}
}
