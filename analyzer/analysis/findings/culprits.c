#include "analyzer/analysis/findings/culprits.h"

#include "common/base/idmap.h"

/* Jobs ran together if each, on average, lived for this share of the time that they all span. */
#define TOGETHER_SHARE 0.6

struct culprit {
	struct cause cause; /* of its heaviest charge */
	double weight, heaviest;
	int64_t own_ns;
};

typedef ARRAY(struct culprit) culprit_list;

static void list_culprits(const struct diagnosis *diagnosis, const struct finding *finding,
			  culprit_list *out)
{
	AUTO(idmap) struct idmap numbers = { 0 };

	ARRAY_EACH(one, finding->charges) {
		const struct charge *charge = *one;
		uint32_t utid = cause_culprit(&charge->cause), number = idmap_get(&numbers, utid);
		double weight = diagnosis_weight(diagnosis, charge);

		if (charge->cause.kind != finding->kind)
			continue;
		if (!number) {
			(void)ARRAY_PUSH(*out);
			idmap_put(&numbers, utid, number = out->count);
		}

		struct culprit *culprit = &out->items[number - 1];

		culprit->weight += weight;
		culprit->own_ns += charge->own_ns;
		if (weight >= culprit->heaviest) {
			culprit->heaviest = weight;
			culprit->cause = charge->cause;
		}
	}
}

/* The culprits' jobs below `parent`; or 0 if most of them were alive together. */
static uint32_t count_jobs(const struct survey *survey, const culprit_list *culprits,
			   uint32_t parent)
{
	AUTO(mem) bool *is_counted = mem_new(survey->focus->upid_limit, sizeof(*is_counted));
	int64_t start_ts = INT64_MAX, end_ts = 0;
	double lives_ns = 0;
	uint32_t jobs = 0;

	for (uint32_t at = parent; at; at = survey->threads[at].creator)
		is_counted[survey->threads[at].job_upid] = true;
	ARRAY_EACH(culprit, *culprits) {
		const struct thread_facts *thread = &survey->threads[culprit->cause.utid];

		if (is_counted[thread->job_upid])
			continue;
		is_counted[thread->job_upid] = true;
		jobs++;
		lives_ns += (double)survey_life_ns(survey, thread);
		start_ts = MIN(start_ts, thread->start_ts);
		end_ts = MAX(end_ts, thread->end_ts);
	}
	return lives_ns <= TOGETHER_SHARE * jobs *
				       (double)focus_wall_overlap(survey->focus, start_ts, end_ts)
		       ? jobs
		       : 0;
}

/*
 * Of serial work in several jobs: finds the nearest process that ran nearly all of them. If no one
 * program stands out among them, that process is the culprit.
 */
static void find_parent(const struct survey *survey, const culprit_list *culprits,
			struct finding *finding, double role_weight)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) double *below = mem_new(focus->utid_limit, sizeof(*below));
	uint32_t parent = finding->cause.utid, job = survey->threads[parent].job_upid;
	double total = 0, job_weight = 0, own_weight = 0;

	ARRAY_EACH(culprit, *culprits) {
		below[culprit->cause.utid] = culprit->weight;
		total += culprit->weight;
		job_weight +=
			survey->threads[culprit->cause.utid].job_upid == job ? culprit->weight : 0;
	}
	if (job_weight >= SOLE_SHARE * total)
		return;
	for (uint32_t utid = focus->utid_limit; --utid;)
		below[survey->threads[utid].creator] += below[utid];
	while (parent && (below[parent] < SOLE_SHARE * total || !survey->threads[parent].is_main))
		parent = survey->threads[parent].creator;
	finding->parent = focus->threads[parent].selected ? parent : 0;
	ARRAY_EACH(culprit, *culprits)
		own_weight +=
			focus->threads[culprit->cause.utid].upid == focus->threads[parent].upid
				? culprit->weight
				: 0;
	/* Where most of the work was the parent's own, the order of its jobs is not the cause. */
	finding->jobs = 2 * own_weight > total ? 0 : count_jobs(survey, culprits, finding->parent);
	if (role_weight < SOLE_SHARE * total)
		finding->cause.other = finding->parent;
}

void culprits_find(const struct diagnosis *diagnosis, struct finding *finding)
{
	const struct survey *survey = &diagnosis->survey;
	AUTO(array) culprit_list culprits = { 0 };
	AUTO(mem) double *roles = mem_new(survey->role_count + 1, sizeof(*roles));
	double most = -1, role_weight = -1;

	list_culprits(diagnosis, finding, &culprits);
	ARRAY_EACH(culprit, culprits)
		roles[survey->threads[cause_culprit(&culprit->cause)].role] += culprit->weight;
	/* The heaviest thread of the heaviest role. */
	ARRAY_EACH(culprit, culprits) {
		double its_role = roles[survey->threads[cause_culprit(&culprit->cause)].role];

		if ((COMPARE(its_role, role_weight) ?: COMPARE(culprit->weight, most)) <= 0)
			continue;
		role_weight = its_role;
		most = culprit->weight;
		finding->cause = culprit->cause;
		finding->culprit_ns = culprit->own_ns;
	}
	finding->culprits = culprits.count;
	finding->jobs = finding->parent = 0;
	if (finding->kind == KIND_SERIAL && culprits.count > 1)
		find_parent(survey, &culprits, finding, role_weight);
}
