/*
 * A script polls with processes, so each of its sleeps is another thread's:
 *
 *	script  try . try . try ..... try, goes on
 *	sleep      S     S     S..x..S
 *	helper  =================x            it ended, or it had started up and began to wait
 *
 * Up to x, those sleeps are one wait for the helper. If that is a sibling like the script, it held
 * a lock, as one that mkdir takes. But a loop may also just count, beside a helper that ends by
 * chance. So the wait is a guess, unless the last try fares otherwise or wakes the helper.
 */
#include "analyzer/analysis/survey/internal.h"

/* A try may be a pipeline of this many processes. */
#define MOST_PROBES 3

struct loop {
	uint32_t script, first, last; /* the last two are sleepers */
};

/* What a loop may have waited for. */
struct release {
	uint32_t utid; /* 0 if there is none */
	int64_t ts;
	bool is_end, is_of_lock, is_guess;
};

struct span {
	const struct release *items;
	size_t count;
};

struct finder {
	struct survey *survey;
	ARRAY(struct release) releases; /* by time */
};

static bool is_sleeper(const struct thread_facts *thread)
{
	return thread->is_main && !thread->first_child && thread->end_ts != STILL_ALIVE &&
	       !thread->was_killed && !thread->long_waits.count && thread->is_longest_wait_timed &&
	       2 * thread->longest_wait_ns > thread->end_ts - thread->start_ts;
}

static int64_t wake_ts_of(const struct thread_facts *sleeper)
{
	return sleeper->longest_wait_ts + sleeper->longest_wait_ns;
}

/* The first release from `ts` on. */
static const struct release *first_from(const struct finder *finder, int64_t ts)
{
	size_t low = 0, high = finder->releases.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (finder->releases.items[middle].ts < ts)
			low = middle + 1;
		else
			high = middle;
	}
	return finder->releases.items + low;
}

static struct span releases_between(const struct finder *finder, int64_t from_ts, int64_t to_ts)
{
	const struct release *first = first_from(finder, from_ts);

	return (struct span){ first, first_from(finder, MAX(to_ts, from_ts)) - first };
}

static bool is_woken_by_next_try(const struct survey *survey, uint32_t utid,
				 const struct loop *loop)
{
	uint32_t probe = survey->threads[loop->last].next_sibling;

	for (unsigned i = 0; probe && i < MOST_PROBES;
	     i++, probe = survey->threads[probe].next_sibling)
		if (survey->threads[utid].first_client == probe)
			return true;
	return false;
}

/* The script's child that the thread descends from, or is; or 0. */
static uint32_t branch_of(const struct survey *survey, uint32_t utid, uint32_t script)
{
	for (unsigned depth = 0; utid > script && depth < MAX_DESCENT; depth++) {
		if (survey->threads[utid].creator == script)
			return utid;
		utid = survey->threads[utid].creator;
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

/* The script's next process after the sleeper, but for those that print a message; or 0. */
static uint32_t next_try(const struct survey *survey, uint32_t sleeper)
{
	uint32_t next = survey->threads[sleeper].next_sibling;

	while (survey->threads[next].only_prints)
		next = survey->threads[next].next_sibling;
	return next;
}

/* The try before the last sleep; 0 if the script tries by itself. */
static uint32_t last_vain_try(const struct survey *survey, const struct loop *loop)
{
	uint32_t found = 0;

	for (uint32_t at = loop->first; at != loop->last; at = survey->threads[at].next_sibling)
		if (survey->threads[at].is_sleeper &&
		    !survey->threads[next_try(survey, at)].is_sleeper)
			found = next_try(survey, at);
	return found;
}

/* Whether the process is like the script, and ran the program with which the script tries. */
static bool has_made_same_try(const struct survey *survey, uint32_t utid, uint32_t script,
			      uint32_t try)
{
	const struct thread_facts *threads = survey->threads;

	if (!try || threads[utid].creator == script || threads[utid].role != threads[script].role)
		return false;
	for (uint32_t at = threads[utid].first_child; at; at = threads[at].next_sibling)
		if (threads[at].name_id == threads[try].name_id)
			return true;
	return false;
}

static bool tries_again(const struct survey *survey, const struct loop *loop, uint32_t try)
{
	return survey->threads[try].name_id ==
	       survey->threads[next_try(survey, loop->last)].name_id;
}

/* What alone came to pass within the last sleep. */
static struct release find_release(const struct finder *finder, const struct loop *loop,
				   uint32_t try)
{
	const struct survey *survey = finder->survey;
	const struct thread_facts *threads = survey->threads, *sleeper = &threads[loop->last],
				  *next = &threads[next_try(survey, loop->last)];
	/* Something ends during many a lone sleep. */
	bool may_poll = loop->first != loop->last && (!try || tries_again(survey, loop, try));
	bool has_fared_otherwise = may_poll && try && threads[try].has_failed != next->has_failed;
	struct release found = { 0 };
	uint32_t helper = 0, helpers = 0;
	/* The try before may have looked just too soon. */
	int64_t tried_ts = may_poll && try ? threads[try].start_ts : sleeper->longest_wait_ts;
	struct span within = releases_between(finder, tried_ts + 1, wake_ts_of(sleeper));

	ARRAY_EACH(release, within) {
		uint32_t branch = branch_of(survey, release->utid, loop->script);

		if (!release->is_end && is_woken_by_next_try(survey, release->utid, loop))
			return *release;
		if (release->is_end && has_fared_otherwise &&
		    has_made_same_try(survey, release->utid, loop->script, try))
			return (struct release){ release->utid, release->ts, true,
						 .is_of_lock = true };
		if (!may_poll || !branch || branch > loop->first ||
		    (release->is_end &&
		     !goes_quiet(survey, branch, release->utid, sleeper->end_ts)))
			continue;
		helpers += branch != helper;
		helper = branch;
		found = *release;
		found.is_guess = !has_fared_otherwise;
	}
	return helpers == 1 ? found : (struct release){ 0 };
}

static void mark_sleepers(struct survey *survey, const struct loop *loop, struct release release)
{
	for (uint32_t at = loop->first; at && at <= loop->last;
	     at = survey->threads[at].next_sibling) {
		struct thread_facts *sleeper = &survey->threads[at];

		sleeper->is_in_poll = true;
		if (!sleeper->is_sleeper)
			continue;
		*ARRAY_PUSH(sleeper->long_waits) = (struct long_wait){
			.start_ts = sleeper->longest_wait_ts,
			.end_ts =
				MAX(MIN(release.ts, wake_ts_of(sleeper)), sleeper->longest_wait_ts),
			.other = release.utid,
			.pieces = 1,
			.source = WAKE_TASK,
			.is_poll = true,
			.is_tried_again = at != loop->last,
			.is_for_end = release.is_end,
			.is_guess = release.is_guess,
		};
		if (release.is_of_lock) {
			sleeper->role = sleeper->team = survey->threads[loop->script].role;
			sleeper->is_minor = true;
		}
	}
}

/* The path leaves for the helper from whichever of the loop's processes it is in by then. */
static void add_turns(struct survey *survey, const struct loop *loop, uint32_t try,
		      struct release release)
{
	const struct thread_facts *threads = survey->threads;
	bool is_in_try = release.ts < threads[loop->last].start_ts;

	if (is_in_try)
		*ARRAY_PUSH(survey->turns) =
			(struct path_turn){ release.ts, loop->script, release.utid };
	for (uint32_t at = is_in_try ? try : loop->last; at <= loop->last; at++)
		if (threads[at].start_ts <= release.ts &&
		    branch_of(survey, at, loop->script) >= (is_in_try ? try : loop->last))
			*ARRAY_PUSH(survey->turns) =
				(struct path_turn){ release.ts, at, release.utid };
}

static void judge_loop(const struct finder *finder, const struct loop *loop)
{
	struct survey *survey = finder->survey;
	uint32_t try = last_vain_try(survey, loop);
	struct release found = find_release(finder, loop, try);

	for (uint32_t at = loop->first; try && at && at <= loop->last;
	     at = survey->threads[at].next_sibling)
		survey->threads[at].sets_pace = !tries_again(survey, loop, try);
	if (!found.utid)
		return;
	mark_sleepers(survey, loop, found);
	add_turns(survey, loop, try, found);
	survey->threads[branch_of(survey, found.utid, loop->script)].may_be_polled_for |=
		found.is_guess;
	if (!found.is_of_lock)
		return;

	/* A waiter may lose the lock to one holder after another. */
	struct span ends =
		releases_between(finder, survey->threads[loop->first].start_ts, found.ts + 1);

	ARRAY_EACH(end, ends)
		survey->threads[end->utid].held_polled_lock |=
			has_made_same_try(survey, end->utid, loop->script, try);
}

/* A loop's tries are shorter than its sleeps, and end before the next. */
static void find_loops(const struct finder *finder, uint32_t script)
{
	const struct thread_facts *threads = finder->survey->threads;
	struct loop loop = { script, 0, 0 };
	int64_t tried_ts = 0;

	for (uint32_t at = threads[script].first_child; at; at = threads[at].next_sibling) {
		int64_t gap_ns = threads[at].start_ts - threads[loop.last].end_ts;

		if (!threads[at].is_sleeper || (loop.last && gap_ns < 0)) {
			tried_ts = MAX(tried_ts, threads[at].end_ts);
			continue;
		}
		if (loop.last && (gap_ns > threads[loop.last].longest_wait_ns ||
				  tried_ts > threads[at].longest_wait_ts)) {
			judge_loop(finder, &loop);
			loop.first = 0;
		}
		loop = (struct loop){ script, loop.first ?: at, at };
		tried_ts = 0;
	}
	if (loop.last)
		judge_loop(finder, &loop);
}

static int by_time(const void *left, const void *right)
{
	const struct release *a = left, *b = right;

	return COMPARE(a->ts, b->ts) ?: COMPARE(a->utid, b->utid);
}

void script_polls_find(struct survey *survey)
{
	const struct focus *focus = survey->focus;
	struct finder finder = { survey, { 0 } };
	bool has_sleepers = false;

	for (uint32_t utid = focus->first_utid;
	     survey->subject == SUBJECT_JOB && utid < focus->utid_limit; utid++)
		has_sleepers |= survey->threads[utid].is_sleeper =
			survey->threads[utid].role && is_sleeper(&survey->threads[utid]);
	for (uint32_t utid = focus->first_utid; has_sleepers && utid < focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		if (!thread->role || thread->is_sleeper)
			continue;
		if (thread->is_main && thread->end_ts != STILL_ALIVE && !thread->was_killed)
			*ARRAY_PUSH(finder.releases) =
				(struct release){ utid, thread->end_ts, .is_end = true };
		if (thread->ready_ts)
			*ARRAY_PUSH(finder.releases) =
				(struct release){ utid, thread->ready_ts, .is_end = false };
	}
	ARRAY_SORT(finder.releases, by_time);
	for (uint32_t utid = focus->first_utid; finder.releases.count && utid < focus->utid_limit;
	     utid++)
		if (survey->threads[utid].role)
			find_loops(&finder, utid);
	free(finder.releases.items);
}
