#include "analyzer/analysis/findings/culprits.h"

#include "analyzer/analysis/findings/narrow_pool.h"
#include "common/base/idmap.h"

/* Jobs ran together if each, on average, lived for this share of the time that they all span. */
#define TOGETHER_SHARE 0.6
/* A job ran alone if it did for this part of its life. */
#define LONE_PARTS 4
/* Among more jobs than this, one that is miscounted changes nothing. */
#define FEW_JOBS 16
/* A thread with less than this part of the first culprit's weight is not counted as another. */
#define TRIFLE_PARTS 50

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

struct job_time {
	int64_t start_ts, end_ts, own_ns;
	uint32_t utid; /* one of its threads */
};

static int by_start(const void *left, const void *right)
{
	return COMPARE(((const struct job_time *)left)->start_ts,
		       ((const struct job_time *)right)->start_ts);
}

typedef ARRAY(struct job_time) job_list;

/* The culprits' jobs below `parent`, in order. */
static void list_jobs(const struct survey *survey, const culprit_list *culprits, uint32_t parent,
		      job_list *out)
{
	AUTO(idmap) struct idmap numbers = { 0 };
	AUTO(mem) bool *is_above = mem_new(survey->focus->upid_limit, sizeof(*is_above));

	for (uint32_t at = parent; at; at = survey->threads[at].creator)
		is_above[survey->threads[at].job_upid] = true;
	ARRAY_EACH(culprit, *culprits) {
		const struct thread_facts *thread = &survey->threads[culprit->cause.utid];
		uint32_t number = idmap_get(&numbers, thread->job_upid);

		if (is_above[thread->job_upid])
			continue;
		if (!number) {
			ARRAY_PUSH(*out)->start_ts = INT64_MAX;
			idmap_put(&numbers, thread->job_upid, number = out->count);
		}

		struct job_time *job = &out->items[number - 1];

		job->start_ts = MIN(job->start_ts, MAX(thread->start_ts, survey->first_ts));
		job->end_ts = MAX(job->end_ts, MIN(thread->end_ts, survey->last_ts));
		job->own_ns += culprit->own_ns;
		job->utid = culprit->cause.utid;
	}
	ARRAY_SORT(*out, by_start);
}

/* The length of the buckets between those times in which the scope ran side by side. */
static int64_t parallel_ns_between(const struct blame *blame, int64_t from_ts, int64_t to_ts)
{
	const struct buckets *buckets = &blame->buckets;
	int64_t ns = 0;

	for (size_t bucket = howmany(from_ts - buckets->start_ts, buckets->width);
	     bucket < buckets->count && buckets_start(buckets, bucket + 1) <= to_ts; bucket++)
		if ((double)(blame->used_ns[bucket] + blame->served_ns[bucket]) >=
		    ALONE_CPUS * (double)buckets->width)
			ns += buckets->width;
	return ns;
}

/* Whether its parent had started a like job beside it. */
static bool began_with_twin(const struct survey *survey, uint32_t utid)
{
	const struct thread_facts *threads = survey->threads,
				  *own = &threads[survey_first_of_job(survey, utid)];
	int64_t ts = own->start_ts + survey_life_ns(survey, own) / LONE_PARTS;

	for (uint32_t at = threads[own->creator].first_child; at && threads[at].start_ts < ts;
	     at = threads[at].next_sibling)
		if (&threads[at] != own && threads[at].role == own->role && threads[at].end_ts > ts)
			return true;
	return false;
}

/* Counts none if most of them were alive together. */
static void count_jobs(const struct diagnosis *diagnosis, const culprit_list *culprits,
		       struct finding *finding)
{
	const struct survey *survey = &diagnosis->survey;
	AUTO(array) job_list jobs = { 0 };
	const struct job_time *before = NULL;
	int64_t end_ts = 0;
	double lives_ns = 0;

	list_jobs(survey, culprits, finding->parent, &jobs);
	ARRAY_EACH(job, jobs) {
		lives_ns += (double)(job->end_ts - job->start_ts);
		end_ts = MAX(end_ts, job->end_ts);
	}
	if (!jobs.count || lives_ns > TOGETHER_SHARE * (double)jobs.count *
					      (double)(end_ts - jobs.items->start_ts))
		return;
	finding->jobs = jobs.count;
	ARRAY_EACH(job, jobs) {
		int64_t life_ns = job->end_ts - job->start_ts;

		/* One that only outlasted those beside it is no step of its own. */
		if (job->own_ns * LONE_PARTS < life_ns ||
		    (jobs.count <= FEW_JOBS && 2 * job->own_ns < life_ns &&
		     began_with_twin(survey, job->utid)))
			continue;
		finding->lone_jobs++;
		if (job->own_ns > finding->longest_job_ns) {
			finding->longest_job = survey_first_of_job(survey, job->utid);
			finding->longest_job_ns = job->own_ns;
		}

		int64_t break_ns = before ? parallel_ns_between(&diagnosis->blame, before->end_ts,
								job->start_ts)
					  : 0;

		finding->breaks += break_ns > 0;
		finding->break_ns += break_ns;
		before = job;
	}
}

/*
 * Of serial work in several jobs: finds the nearest process that ran nearly all of them. If no one
 * program stands out among them, that process is the culprit.
 */
static void find_parent(const struct diagnosis *diagnosis, const culprit_list *culprits,
			struct finding *finding, double role_weight)
{
	const struct survey *survey = &diagnosis->survey;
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
	if (2 * own_weight <= total)
		count_jobs(diagnosis, culprits, finding);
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
	finding->culprits = 0;
	ARRAY_EACH(culprit, culprits)
		finding->culprits += culprit->weight * TRIFLE_PARTS >= most;
	finding->jobs = finding->lone_jobs = finding->breaks = finding->parent = 0;
	finding->break_ns = finding->longest_job_ns = finding->longest_job = 0;
	if (finding->kind == KIND_SERIAL && culprits.count > 1)
		find_parent(diagnosis, &culprits, finding, role_weight);
	narrow_pool_find(diagnosis, finding);
}
