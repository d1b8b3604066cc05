/*
 * A script polls with processes, so each of its sleeps is another thread's:
 *
 *	script  try . try . try ..... try, goes on
 *	sleep      S     S     S..x..S
 *	helper  =================x            it ended, or began to wait for the next try
 *
 * Up to x, those sleeps are one wait for the helper. If that is a sibling like the script, it held
 * a lock, as one that mkdir takes.
 */
#include "analyzer/analysis/survey/internal.h"

/* A try may be a pipeline of this many processes. */
#define MOST_PROBES 3

struct loop {
	uint32_t script, first, last; /* the last two are sleepers */
};

struct release {
	uint32_t utid; /* 0 if there is none */
	int64_t ts;
	bool is_of_lock;
};

struct finder {
	struct survey *survey;
	ARRAY(uint32_t) ends; /* the processes of the focus that ended, by time */
};

static bool is_sleeper(const struct thread_facts *thread)
{
	return thread->is_main && !thread->first_child && thread->end_ts != STILL_ALIVE &&
	       !thread->was_killed && !thread->long_waits.count && thread->is_longest_wait_timed &&
	       2 * thread->longest_wait_ns > thread->end_ts - thread->start_ts &&
	       2 * thread->longest_wait_ns > thread->blocked_ns + thread->running_ns;
}

static bool is_within_sleep(const struct thread_facts *sleeper, int64_t ts)
{
	return ts > sleeper->longest_wait_ts &&
	       ts < sleeper->longest_wait_ts + sleeper->longest_wait_ns;
}

/* The next try woke a server that had been starting up until the last sleep. */
static struct release find_server(const struct survey *survey, const struct loop *loop)
{
	const struct thread_facts *threads = survey->threads, *sleeper = &threads[loop->last];
	uint32_t probe = sleeper->next_sibling;

	for (unsigned i = 0; probe && i < MOST_PROBES; i++, probe = threads[probe].next_sibling)
		if (threads[probe].greeted && is_within_sleep(sleeper, threads[probe].greeted_ts))
			return (struct release){ threads[probe].greeted, threads[probe].greeted_ts,
						 false };
	return (struct release){ 0 };
}

/* Its oldest ancestor that is none of the script's; or 0, if the two have none in common. */
static uint32_t branch_of(const struct survey *survey, uint32_t utid, uint32_t script)
{
	const struct thread_facts *threads = survey->threads;

	for (unsigned depth = 0; utid && depth < MAX_DESCENT; depth++) {
		uint32_t creator = threads[utid].creator;

		if (survey->focus->threads[creator].selected &&
		    (creator == script || thread_descends_from(threads, script, creator)))
			return utid;
		utid = creator;
	}
	return 0;
}

/* Whether, from the end of `last` until `ts`, the branch has no process but that one's ancestors.
 */
static bool goes_quiet(const struct survey *survey, uint32_t branch, uint32_t last, int64_t ts)
{
	const struct thread_facts *threads = survey->threads;

	for (uint32_t below = last; below != branch; below = threads[below].creator)
		for (uint32_t at = threads[threads[below].creator].first_child; at;
		     at = threads[at].next_sibling)
			if (at != below && threads[at].start_ts < ts &&
			    threads[at].end_ts > threads[last].end_ts)
				return false;
	return true;
}

/* Whether a process like the script ran the program with which the script tries. */
static bool has_made_same_try(const struct survey *survey, uint32_t utid, const struct loop *loop)
{
	const struct thread_facts *threads = survey->threads;
	uint32_t probe = threads[loop->last].next_sibling;

	if (!probe || threads[utid].creator == loop->script ||
	    threads[utid].role != threads[loop->script].role ||
	    threads[probe].name_id != threads[threads[loop->first].next_sibling].name_id)
		return false;
	for (uint32_t at = threads[utid].first_child; at; at = threads[at].next_sibling)
		if (threads[at].name_id == threads[probe].name_id)
			return true;
	return false;
}

/* How many processes ended before `ts`. */
static size_t count_ends(const struct finder *finder, int64_t ts)
{
	size_t low = 0, high = finder->ends.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (finder->survey->threads[finder->ends.items[middle]].end_ts < ts)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The last process to end within the last sleep, if the work that it was a part of then stopped. */
static struct release find_end(const struct finder *finder, const struct loop *loop)
{
	const struct survey *survey = finder->survey;
	const struct thread_facts *threads = survey->threads, *sleeper = &threads[loop->last];
	size_t at = count_ends(finder, sleeper->longest_wait_ts + sleeper->longest_wait_ns);

	while (at-- && is_within_sleep(sleeper, threads[finder->ends.items[at]].end_ts)) {
		uint32_t utid = finder->ends.items[at],
			 branch = branch_of(survey, utid, loop->script);
		bool is_like = utid == branch && has_made_same_try(survey, utid, loop);
		bool is_helper = threads[branch].creator == loop->script && branch < loop->first &&
				 !is_sleeper(&threads[utid]) &&
				 goes_quiet(survey, branch, utid, sleeper->end_ts);

		if ((is_like || is_helper) && !threads[utid].was_killed)
			return (struct release){ utid, threads[utid].end_ts, is_like };
	}
	return (struct release){ 0 };
}

static void mark_sleepers(struct survey *survey, const struct loop *loop, struct release release)
{
	for (uint32_t at = loop->first; at && at <= loop->last;
	     at = survey->threads[at].next_sibling) {
		struct thread_facts *sleeper = &survey->threads[at];

		sleeper->is_in_poll = true;
		if (!is_sleeper(sleeper))
			continue;
		*ARRAY_PUSH(sleeper->long_waits) = (struct long_wait){
			sleeper->longest_wait_ts,
			MIN(release.ts, sleeper->longest_wait_ts + sleeper->longest_wait_ns),
			release.utid,
			1,
			0,
			WAKE_TASK,
			.is_poll = true,
			.is_tried_again = at != loop->last,
			.is_for_end = release.ts == survey->threads[release.utid].end_ts,
		};
		if (release.is_of_lock) {
			sleeper->role = sleeper->team = survey->threads[loop->script].role;
			sleeper->is_minor = true;
		}
	}
	*ARRAY_PUSH(survey->turns) = (struct path_turn){ release.ts, loop->last, release.utid };
}

/* A waiter may lose the lock to one holder after another. */
static void mark_holders(const struct finder *finder, const struct loop *loop, int64_t end_ts)
{
	struct thread_facts *threads = finder->survey->threads;

	for (size_t at = count_ends(finder, threads[loop->first].start_ts),
		    end = count_ends(finder, end_ts + 1);
	     at < end; at++)
		threads[finder->ends.items[at]].held_polled_lock |=
			has_made_same_try(finder->survey, finder->ends.items[at], loop);
}

static void judge_loop(const struct finder *finder, const struct loop *loop)
{
	struct release release = find_server(finder->survey, loop);

	/* Something ends during many a lone sleep. */
	if (!release.utid && loop->first != loop->last)
		release = find_end(finder, loop);
	if (release.is_of_lock)
		mark_holders(finder, loop, release.ts);
	if (release.utid)
		mark_sleepers(finder->survey, loop, release);
}

/* A loop's tries are shorter than its sleeps. */
static void find_loops(const struct finder *finder, uint32_t script)
{
	const struct thread_facts *threads = finder->survey->threads;
	struct loop loop = { script, 0, 0 };

	for (uint32_t at = threads[script].first_child; at; at = threads[at].next_sibling) {
		int64_t gap_ns = threads[at].start_ts - threads[loop.last].end_ts;

		if (!is_sleeper(&threads[at]) || (loop.last && gap_ns < 0))
			continue;
		if (loop.last && gap_ns > threads[loop.last].longest_wait_ns) {
			judge_loop(finder, &loop);
			loop.first = 0;
		}
		loop = (struct loop){ script, loop.first ?: at, at };
	}
	if (loop.last)
		judge_loop(finder, &loop);
}

static int by_end(const void *left, const void *right, void *threads)
{
	const struct thread_facts *facts = threads;

	return COMPARE(facts[*(const uint32_t *)left].end_order,
		       facts[*(const uint32_t *)right].end_order);
}

void script_polls_find(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	struct finder finder = { survey, { 0 } };

	if (survey->subject != SUBJECT_JOB)
		return;
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		if (survey->threads[utid].role && survey->threads[utid].is_main &&
		    survey->threads[utid].end_ts != STILL_ALIVE)
			*ARRAY_PUSH(finder.ends) = utid;
	if (finder.ends.count)
		qsort_r(finder.ends.items, finder.ends.count, sizeof(*finder.ends.items), by_end,
			survey->threads);
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		if (survey->threads[utid].role)
			find_loops(&finder, utid);
	free(finder.ends.items);
}
