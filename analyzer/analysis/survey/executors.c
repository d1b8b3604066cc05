/*
 * Finds executors: like threads of one creator, each of which runs one process after another. They
 * are job slots, as make's are, and share them as makes share a jobserver's.
 *
 *	worker-0  [cc a][cc c  ][cc e]        [ld]     c, d and e waited for a slot; ld had one all
 *	worker-1  [cc b   ][cc d         ]             along, so it waited for its inputs
 *
 * Work may come in batches, as from repeated calls of map(). Where no job is alive and a worker is
 * then woken to start the next, the jobs that start together waited for the batch before them.
 */
#include "analyzer/analysis/survey/internal.h"

/* A worker had its next job ready if it starts it within this part of the last one's time. */
#define PROMPT_PARTS 4

struct edge {
	int64_t ts;
	int by;	       /* to the workers that are busy */
	uint32_t next; /* the job that its worker started promptly after this moment, or 0 */
};

typedef ARRAY(struct edge) edge_list;

static int by_time(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return COMPARE(a->ts, b->ts) ?: COMPARE(a->by, b->by) ?: COMPARE(a->next, b->next);
}

static bool is_worker(const struct thread_facts *threads, uint32_t utid)
{
	if (threads[utid].is_main || !threads[utid].first_child)
		return false;
	for (uint32_t at = threads[utid].first_child; at; at = threads[at].next_sibling) {
		uint32_t next = threads[at].next_sibling;

		if (!threads[at].is_main ||
		    (next && (threads[at].end_ts == STILL_ALIVE ||
			      threads[next].start_ts < threads[at].done_ts)))
			return false;
	}
	return true;
}

static int64_t done_ts_of(const struct thread_facts *job)
{
	return job->end_ts == STILL_ALIVE ? STILL_ALIVE : job->done_ts;
}

static int by_number(const void *left, const void *right)
{
	return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Sets is_first[utid] for the jobs that begin a batch. */
static void find_batches(const struct thread_facts *threads, const uint32_t *workers, size_t count,
			 bool *is_first)
{
	AUTO(array) ARRAY(uint32_t) jobs = { 0 };
	int64_t busy_until_ts = 0;

	for (size_t i = 0; i < count; i++)
		for (uint32_t at = threads[workers[i]].first_child; at;
		     at = threads[at].next_sibling)
			*ARRAY_PUSH(jobs) = at;
	ARRAY_SORT(jobs, by_number);
	for (size_t first = 0; first < jobs.count; first++) {
		int64_t first_done_ts =
			threads[jobs.items[first]].start_ts >= busy_until_ts ? STILL_ALIVE : 0;
		bool was_handed_out = false;
		size_t end = first;

		for (; end < jobs.count && threads[jobs.items[end]].start_ts < first_done_ts;
		     end++) {
			first_done_ts = MIN(first_done_ts, done_ts_of(&threads[jobs.items[end]]));
			was_handed_out |= threads[jobs.items[end]].was_handed_out;
		}
		for (size_t i = first; i < end; i++)
			is_first[jobs.items[i]] = was_handed_out;
		busy_until_ts = MAX(busy_until_ts, done_ts_of(&threads[jobs.items[first]]));
	}
}

static void add_edges(const struct thread_facts *threads, const bool *is_first, uint32_t worker,
		      edge_list *edges)
{
	bool is_busy = false;

	for (uint32_t at = threads[worker].first_child; at; at = threads[at].next_sibling) {
		const struct thread_facts *job = &threads[at];
		int64_t done_ts = done_ts_of(job);

		if (!is_busy)
			*ARRAY_PUSH(*edges) = (struct edge){ job->start_ts, 1, 0 };
		is_busy = job->next_sibling && !is_first[job->next_sibling] &&
			  threads[job->next_sibling].start_ts - done_ts <=
				  (done_ts - job->start_ts) / PROMPT_PARTS;
		*ARRAY_PUSH(*edges) = is_busy ? (struct edge){ done_ts, 0, job->next_sibling }
					      : (struct edge){ done_ts, -1, 0 };
	}
}

/* Drops the edges of all jobs but those that waited for a slot. Yields the number of slots. */
static uint32_t keep_slot_waits(edge_list *edges)
{
	int busy = 0, most = 0;
	size_t kept = 0;

	ARRAY_SORT(*edges, by_time);
	ARRAY_EACH(edge, *edges) {
		if ((busy += edge->by) > most) {
			most = busy;
			kept = 0;
		}
		if (edge->next && busy == most)
			edges->items[kept++] = *edge;
	}
	edges->count = kept;
	return most;
}

static void study_workers(struct survey *survey, const uint32_t *workers, size_t count,
			  bool *is_first)
{
	struct thread_facts *threads = survey->threads;
	AUTO(array) edge_list edges = { 0 };

	find_batches(threads, workers, count, is_first);
	for (size_t i = 0; i < count; i++)
		add_edges(threads, is_first, workers[i], &edges);

	uint32_t slots = keep_slot_waits(&edges);

	/* One worker is no more than a script, and a thread for each job is its creator's slot. */
	if (slots < 2 || slots < count || edges.count < MAX(slots, LEAST_SLOT_WAITS))
		return;
	threads[workers[0]].jobserver_slots = slots;
	for (size_t i = 0; i < count; i++) {
		threads[workers[i]].jobserver = workers[0];
		for (uint32_t at = threads[workers[i]].first_child; at;
		     at = threads[at].next_sibling) {
			threads[at].launch = LAUNCH_INPUTS;
			threads[at].slots = slots;
		}
	}
	ARRAY_EACH(edge, edges)
		threads[edge->next].launch = LAUNCH_SLOT;
}

void executors_find(struct survey *survey)
{
	const struct thread_facts *threads = survey->threads;
	AUTO(array) ARRAY(uint32_t) workers = { 0 };
	AUTO(mem) bool *is_first = mem_new(survey->focus->utid_limit, sizeof(*is_first));

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		workers.count = 0;
		for (uint32_t at = threads[utid].first_child; at; at = threads[at].next_sibling) {
			if (!is_worker(threads, at))
				continue;
			/* A later executor begins once this one has ended. */
			if (workers.count &&
			    (threads[at].name_id != threads[*workers.items].name_id ||
			     threads[at].start_ts >= threads[*workers.items].end_ts)) {
				study_workers(survey, workers.items, workers.count, is_first);
				workers.count = 0;
			}
			*ARRAY_PUSH(workers) = at;
		}
		study_workers(survey, workers.items, workers.count, is_first);
	}
}
