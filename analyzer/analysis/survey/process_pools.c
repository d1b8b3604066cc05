/*
 * Finds the slots of a process that starts its jobs from any of its threads, as
 * Go's goroutines and Rake's pool do. No one thread's waits show such a limit, so the jobs' times
 * must:
 *
 *	[a       ][c    ][e   ]     [ld]     c, d and e began as another ended, with both slots
 *full: [b    ][d          ]                 they were ready with b. ld was not.
 *
 * A replay starts such a job with the last one that had a slot all along, and has it wait for one.
 * One slot looks like a chain, and one for each CPU holds nothing back: those are for --jobs alone.
 */
#include "analyzer/analysis/survey/command_line.h"
#include "analyzer/analysis/survey/internal.h"

/* A job was ready if it begins within this part of the life of the one that made room for it. */
#define PROMPT_PARTS 4

struct pool_job {
	uint32_t owner; /* the upid that started it */
	uint32_t utid;
};

typedef ARRAY(struct pool_job) job_list;

static int by_owner_and_birth(const void *left, const void *right)
{
	const struct pool_job *a = left, *b = right;

	return COMPARE(a->owner, b->owner) ?: COMPARE(a->utid, b->utid);
}

struct job_end {
	int64_t ts, life_ns;
};

static int by_time(const void *left, const void *right)
{
	return COMPARE(((const struct job_end *)left)->ts, ((const struct job_end *)right)->ts);
}

/* One process's jobs, in the order of their starts; and their ends, in order. */
struct pool {
	const uint32_t *jobs;
	struct job_end *ends;
	size_t count, slots;
};

static void pool_cleanup(struct pool *pool)
{
	free(pool->ends);
}

static int64_t start_of(const struct survey *survey, const struct pool *pool, size_t i)
{
	return survey->threads[pool->jobs[i]].start_ts;
}

/* Its slots are the most that were alive at once. */
static struct pool pool_of(const struct survey *survey, const utid_list *jobs)
{
	struct pool pool = { jobs->items, mem_new(jobs->count, sizeof(*pool.ends)), jobs->count,
			     1 };

	for (size_t i = 0; i < pool.count; i++) {
		const struct thread_facts *job = &survey->threads[pool.jobs[i]];

		pool.ends[i] = (struct job_end){ slots_freed_ts(survey, job),
						 survey_life_ns(survey, job) };
	}
	qsort(pool.ends, pool.count, sizeof(*pool.ends), by_time);
	for (size_t i = 0, ended = 0; i < pool.count; i++) {
		while (ended < i && pool.ends[ended].ts <= start_of(survey, &pool, i))
			ended++;
		pool.slots = MAX(pool.slots, i + 1 - ended);
	}
	return pool;
}

/* The Nth job after the first that had slots took the Nth end's slot. */
static bool was_ready(const struct survey *survey, const struct pool *pool, size_t i)
{
	return i >= pool->slots && i < pool->count &&
	       start_of(survey, pool, i) - pool->ends[i - pool->slots].ts <=
		       pool->ends[i - pool->slots].life_ns / PROMPT_PARTS;
}

/* How many began in the place of one that had ended, while an older one went on. In batches, none.
 */
static size_t count_replacements(const struct survey *survey, const struct pool *pool)
{
	int64_t last_end_ts = 0; /* of the first `older` jobs */
	size_t count = 0, older = 0;

	for (size_t i = pool->slots; i < pool->count; i++) {
		for (; older < i && start_of(survey, pool, older) < pool->ends[i - pool->slots].ts;
		     older++)
			last_end_ts =
				MAX(last_end_ts,
				    slots_freed_ts(survey, &survey->threads[pool->jobs[older]]));
		count += last_end_ts > start_of(survey, pool, i);
	}
	return count;
}

static int study_pool(struct survey *survey, struct command_reader *commands, const utid_list *list,
		      bool takes_any)
{
	struct thread_facts *threads = survey->threads;
	AUTO(idmap) struct idmap makers = { 0 };
	const uint32_t *jobs = list->items;
	const size_t count = list->count;
	AUTO(pool) struct pool pool = pool_of(survey, list);
	uint32_t slots = pool.slots, first = threads[*jobs].creator;
	size_t ready = 0;
	bool has_one_starter = true, has_slots = false;

	for (size_t i = 0; i < count; i++) {
		ready += was_ready(survey, &pool, i);
		has_one_starter &= threads[jobs[i]].creator == first;
		has_slots |= threads[jobs[i]].slot_holder;
	}
	if (has_slots ||
	    (!takes_any && (slots == 1 || slots >= survey->cpus || 2 * ready <= count ||
			    count_replacements(survey, &pool) < LEAST_SLOT_WAITS)) ||
	    ready < (slots > 1 ? LEAST_SLOT_WAITS : LEAST_ONE_SLOT_WAITS) ||
	    (has_one_starter && !threads[first].is_carrier))
		return 0;
	survey->assumes_slots |= slots == 1;
	threads[first].jobserver_slots = slots;
	for (size_t i = 0; i < count; i++) {
		struct thread_facts *job = &threads[jobs[i]];
		AUTO(command_line) struct command_line line = { 0 };
		int rc = command_line_read(commands, jobs[i], &line);

		if (rc < 0)
			return rc;
		inputs_find(survey, jobs[i], line.words, &makers);
		job->slots = slots;
		threads[job->creator].pool_owner = first;
		if (was_ready(survey, &pool, i))
			threads[jobs[i - 1]].next_ready_job = jobs[i];
		job->is_pool_job = true;
		if (!takes_any && (was_ready(survey, &pool, i) || was_ready(survey, &pool, i + 1)))
			job->narrow_pool = first;
	}
	return 0;
}

int process_pools_find(struct survey *survey, struct command_reader *commands, bool takes_any)
{
	const struct focus *focus = survey->focus;
	AUTO(array) job_list jobs = { 0 };
	AUTO(array) utid_list own = { 0 };
	int rc = 0;

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		const struct thread_facts *job = &survey->threads[utid];

		if (job->is_main && job->role && survey->threads[job->creator].role)
			*ARRAY_PUSH(jobs) =
				(struct pool_job){ focus->threads[job->creator].upid, utid };
	}
	ARRAY_SORT(jobs, by_owner_and_birth);
	for (size_t first = 0, end = 0; first < jobs.count && rc == 0; first = end) {
		own.count = 0;
		while (end < jobs.count && jobs.items[end].owner == jobs.items[first].owner)
			*ARRAY_PUSH(own) = jobs.items[end++].utid;
		if (own.count > LEAST_SLOT_WAITS)
			rc = study_pool(survey, commands, &own, takes_any);
	}
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		if (!survey->threads[utid].narrow_pool)
			survey->threads[utid].narrow_pool =
				survey->threads[survey->threads[utid].creator].narrow_pool;
	return rc;
}
