/*
 * Finds, for --jobs alone, the slots of a process that starts its jobs from any of its threads, as
 * Go's goroutines and Rake's pool do. No one thread's waits show such a limit, so the jobs' times
 * must:
 *
 *	[a       ][c    ][e   ]     [ld]     c, d and e began as another ended, with both slots
 *full: [b    ][d          ]                 they were ready with b. ld was not.
 *
 * A replay starts such a job with the last one that had a slot all along, and has it wait for one.
 */
#include "analyzer/analysis/survey/command_line.h"
#include "analyzer/analysis/survey/internal.h"

/* A job was ready if it begins within this part of the life of the one that made room for it. */
#define PROMPT_PARTS 4

struct pool_job {
	uint32_t owner; /* the upid that started it */
	uint32_t utid;
	bool was_ready;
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

/* Yields the most that were alive at once. The Nth job after that many took the Nth end's slot. */
static uint32_t find_ready(const struct survey *survey, struct pool_job *jobs, size_t count)
{
	AUTO(array) ARRAY(struct job_end) ends = { 0 };
	size_t slots = 1;

	for (size_t i = 0; i < count; i++) {
		const struct thread_facts *job = &survey->threads[jobs[i].utid];

		*ARRAY_PUSH(ends) = (struct job_end){ slots_freed_ts(survey, job),
						      survey_life_ns(survey, job) };
	}
	ARRAY_SORT(ends, by_time);
	for (size_t i = 0, ended = 0; i < count; i++) {
		while (ended < i && ends.items[ended].ts <= survey->threads[jobs[i].utid].start_ts)
			ended++;
		slots = MAX(slots, i + 1 - ended);
	}
	for (size_t i = slots; i < count; i++) {
		const struct job_end *end = &ends.items[i - slots];

		jobs[i].was_ready = survey->threads[jobs[i].utid].start_ts - end->ts <=
				    end->life_ns / PROMPT_PARTS;
	}
	return slots;
}

static int study_pool(struct survey *survey, struct command_reader *commands, struct pool_job *jobs,
		      size_t count)
{
	struct thread_facts *threads = survey->threads;
	AUTO(idmap) struct idmap makers = { 0 };
	uint32_t slots = find_ready(survey, jobs, count), first = threads[jobs->utid].creator;
	size_t ready = 0;
	bool has_one_starter = true;

	for (size_t i = 0; i < count; i++) {
		ready += jobs[i].was_ready;
		has_one_starter &= threads[jobs[i].utid].creator == first;
	}
	if (ready < (slots > 1 ? LEAST_SLOT_WAITS : LEAST_ONE_SLOT_WAITS) ||
	    (has_one_starter && !threads[first].is_carrier))
		return 0;
	survey->assumes_slots |= slots == 1;
	for (size_t i = 0; i < count; i++) {
		struct thread_facts *job = &threads[jobs[i].utid];
		AUTO(command_line) struct command_line line = { 0 };
		int rc = command_line_read(commands, jobs[i].utid, &line);

		if (rc < 0)
			return rc;
		inputs_find(survey, jobs[i].utid, line.words, &makers);
		job->slots = slots;
		threads[job->creator].pool_owner = first;
		if (jobs[i].was_ready)
			threads[jobs[i - 1].utid].next_ready_job = jobs[i].utid;
		job->is_pool_job = true;
	}
	return 0;
}

int process_pools_find(struct survey *survey, struct command_reader *commands)
{
	const struct focus *focus = survey->focus;
	AUTO(array) job_list jobs = { 0 };
	int rc = 0;

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		const struct thread_facts *job = &survey->threads[utid];

		if (job->is_main && job->role && survey->threads[job->creator].role)
			*ARRAY_PUSH(jobs) =
				(struct pool_job){ focus->threads[job->creator].upid, utid, false };
	}
	ARRAY_SORT(jobs, by_owner_and_birth);
	for (size_t first = 0, end = 0; first < jobs.count && rc == 0; first = end) {
		while (end < jobs.count && jobs.items[end].owner == jobs.items[first].owner)
			end++;
		rc = study_pool(survey, commands, jobs.items + first, end - first);
	}
	return rc;
}
