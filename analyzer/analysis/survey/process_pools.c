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

typedef ARRAY(struct job_end) end_list;

static void list_ends(const struct survey *survey, const utid_list *jobs, end_list *out)
{
	ARRAY_EACH(utid, *jobs)
		*ARRAY_PUSH(*out) =
			(struct job_end){ slots_freed_ts(survey, &survey->threads[*utid]),
					  survey_life_ns(survey, &survey->threads[*utid]) };
	ARRAY_SORT(*out, by_time);
}

static uint32_t most_alive(const struct survey *survey, const utid_list *jobs)
{
	AUTO(array) end_list ends = { 0 };
	size_t most = 1;

	list_ends(survey, jobs, &ends);
	for (size_t i = 0, ended = 0; i < jobs->count; i++) {
		while (ended < i &&
		       ends.items[ended].ts <= survey->threads[jobs->items[i]].start_ts)
			ended++;
		most = MAX(most, i + 1 - ended);
	}
	return most;
}

/* The Nth job after the first `slots` took the Nth end's slot. */
static bool *find_ready(const struct survey *survey, const utid_list *jobs, size_t slots)
{
	AUTO(array) end_list ends = { 0 };
	bool *was_ready = mem_new(jobs->count + 1, sizeof(*was_ready));

	list_ends(survey, jobs, &ends);
	for (size_t i = slots; i < jobs->count; i++)
		was_ready[i] =
			survey->threads[jobs->items[i]].start_ts - ends.items[i - slots].ts <=
			ends.items[i - slots].life_ns / PROMPT_PARTS;
	return was_ready;
}

/* How many began in the place of one that had ended, while an older one went on. In batches, none.
 */
static size_t count_replacements(const struct survey *survey, const utid_list *jobs, size_t slots)
{
	AUTO(array) end_list ends = { 0 };
	int64_t last_end_ts = 0; /* of the first `older` jobs */
	size_t count = 0, older = 0;

	list_ends(survey, jobs, &ends);
	for (size_t i = slots; i < jobs->count; i++) {
		for (; older < i &&
		       survey->threads[jobs->items[older]].start_ts < ends.items[i - slots].ts;
		     older++)
			last_end_ts =
				MAX(last_end_ts,
				    slots_freed_ts(survey, &survey->threads[jobs->items[older]]));
		count += last_end_ts > survey->threads[jobs->items[i]].start_ts;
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
	uint32_t slots = most_alive(survey, list), first = threads[*jobs].creator;
	AUTO(mem) bool *was_ready = find_ready(survey, list, slots);
	size_t ready = 0;
	bool has_one_starter = true, has_slots = false;

	for (size_t i = 0; i < count; i++) {
		ready += was_ready[i];
		has_one_starter &= threads[jobs[i]].creator == first;
		has_slots |= threads[jobs[i]].slot_holder;
	}
	if (has_slots ||
	    (!takes_any && (slots == 1 || slots >= survey->cpus || 2 * ready <= count ||
			    count_replacements(survey, list, slots) < LEAST_SLOT_WAITS)) ||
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
		if (was_ready[i])
			threads[jobs[i - 1]].next_ready_job = jobs[i];
		job->is_pool_job = true;
		if (!takes_any && (was_ready[i] || was_ready[i + 1]))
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
