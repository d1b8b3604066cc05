/*
 * Tells a job slot from a dependency. A parent's limit is the most children alive at once. A
 * child that starts after one of that many ended had waited for a slot. One that starts after fewer
 * had a slot all along, so it waited for its inputs.
 *
 *	alive   1 2 3 2 3 2 3 2 1 0 1       limit 3
 *	starts  a b c   d   e       ld      d and e waited for a slot; ld waited for inputs
 *
 * With one slot the counts say nothing. Then only a program that is known to run independent jobs,
 * or whose flags ask for one at a time, has slots. Its jobs depend only on the files they name.
 */
#include "analyzer/analysis/runners.h"
#include "analyzer/analysis/survey/command_line.h"
#include "analyzer/analysis/survey/internal.h"
#include "common/base/idmap.h"

/* A job may give its slot back, as to a fifo, with this part of its life still to go. */
#define LINGER_PARTS 20
/* A limit holds though this part of the children were started beyond it, if most waited at it. */
#define EXCESS_PARTS 8
/* A parent fills its slots again within this part of a job's life, and a runner within that. */
#define PROMPT_PARTS 4
#define RUNNER_PROMPT_PARTS 16

struct child {
	uint32_t utid;
	uint32_t alive;	 /* how many were alive once it had started */
	uint32_t level;	 /* how many were alive at the last end that its parent slept until */
	uint32_t peak;	 /* the most that had been alive, before an end */
	int64_t peak_ts; /* when that many last were */
	bool follows_end;
};

typedef ARRAY(struct child) child_list;

struct finder {
	struct survey *survey;
	struct command_reader commands;
	uint32_t *live_children; /* by utid; all 0 between two parents */
	int64_t *tree_ns;	 /* by utid: its CPU time with that of its descendants */
	bool takes_loops;	 /* for runners with one slot */
	bool has_slots;
};

struct child_end {
	int64_t ts;
	uint32_t creator;
	bool creator_slept;
};

static int by_time(const void *left, const void *right)
{
	return COMPARE(((const struct child_end *)left)->ts, ((const struct child_end *)right)->ts);
}

int64_t slots_freed_ts(const struct survey *survey, const struct thread_facts *job)
{
	int64_t ts = job->done_ts;

	if (job->end_ts == STILL_ALIVE)
		return STILL_ALIVE;
	/* A subshell has done its job once the last process that it started has ended. */
	for (uint32_t at = job->first_child; at; at = survey->threads[at].next_sibling)
		if (survey->threads[at].is_main && !survey->threads[at].next_sibling &&
		    job->name_id == survey->threads[job->creator].name_id)
			ts = MIN(ts, survey->threads[at].done_ts ?: ts);
	return job->done_ts - ts <= survey_life_ns(survey, job) / LINGER_PARTS ? ts : job->done_ts;
}

/* Each parent's first child runs in that parent's own slot. */
static void find_levels(struct finder *finder, child_list *children)
{
	const struct survey *survey = finder->survey;
	AUTO(array) ARRAY(struct child_end) ends = { 0 };
	uint32_t level = 0, taken = 1, *live = finder->live_children;
	uint32_t peak = 0;
	int64_t peak_ts = 0;
	size_t ended = 0;

	ARRAY_EACH(child, *children) {
		const struct thread_facts *facts = &survey->threads[child->utid];

		if (facts->end_ts != STILL_ALIVE)
			*ARRAY_PUSH(ends) =
				(struct child_end){ slots_freed_ts(survey, facts), facts->creator,
						    facts->creator_slept };
	}
	ARRAY_SORT(ends, by_time);
	for (size_t i = 0; i < children->count; i++) {
		const struct thread_facts *job = &survey->threads[children->items[i].utid];
		int64_t sleep_ts = -1;

		/* Children that end at one moment end one sleep. */
		for (; ended < MIN(ends.count, i) && ends.items[ended].ts <= job->start_ts;
		     ended++) {
			/* A parent that sleeps on with a slot free has no job waiting for it. */
			bool slept = ends.items[ended].creator_slept ||
				     ends.items[ended].ts <= job->creator_timer_ts;

			if (slept && ends.items[ended].ts != sleep_ts) {
				level = taken;
				sleep_ts = ends.items[ended].ts;
			}
			if (taken >= peak) {
				peak = taken;
				peak_ts = ends.items[ended].ts;
			}
			taken -= live[ends.items[ended].creator] > 1;
			live[ends.items[ended].creator] -= live[ends.items[ended].creator] > 0;
		}
		taken += live[job->creator]++ > 0;
		children->items[i].level = level;
		children->items[i].peak = peak;
		children->items[i].peak_ts = peak_ts;
		children->items[i].follows_end = ended > 0;
		children->items[i].alive = taken;
	}
	ARRAY_EACH(child, *children)
		live[survey->threads[child->utid].creator] = 0;
}

static uint32_t most_alive(const struct child *first, const struct child *end)
{
	uint32_t most = 0;

	for (const struct child *child = first; child < end; child++)
		most = MAX(most, child->alive);
	return most;
}

/*
 * Jobs that end together seem to leave slots free: each wakes its own make, or an event loop sleeps
 * again before it starts the next. But then all the slots are filled again at once.
 */
static void raise_refills(const struct survey *survey, child_list *children, int64_t parts)
{
	const uint32_t limit = most_alive(children->items, children->items + children->count);
	int64_t refilled_ts = STILL_ALIVE;
	size_t proofs = 0;

	ARRAY_EACH(child, *children)
		proofs += child->level == limit;
	if (limit < 2 || proofs < LEAST_SLOT_WAITS ||
	    !survey->threads[children->items->utid].is_main)
		return;
	for (size_t i = children->count; i--;) {
		struct child *child = &children->items[i];
		const struct thread_facts *job = &survey->threads[child->utid];

		refilled_ts = child->alive == limit ? job->start_ts : refilled_ts;
		if (child->peak == limit &&
		    refilled_ts - child->peak_ts <= survey_life_ns(survey, job) / parts)
			child->level = limit;
	}
}

/* A parent may once start a helper or a pipeline beside its jobs, or a job just before it learns of
 * an end. */
static uint32_t usual_limit(const struct child *first, const struct child *end, uint32_t stated)
{
	uint32_t most = most_alive(first, end);
	size_t beyond = 0, waits = 0, count = end - first;

	for (const struct child *child = first; child < end; child++) {
		beyond += child->alive == most;
		waits += child->level + 1 == most && child->alive + 1 == most;
	}
	return most > (stated == 1 ? 1 : 2) && beyond * EXCESS_PARTS <= count && 2 * waits > count
		       ? most - 1
		       : most;
}

/* Marks the children from `first` up to `end`, which share one limit. Yields whether they have
 * slots. */
static bool mark_launches(struct survey *survey, const struct child *first, const struct child *end,
			  const struct runner *runner, uint32_t stated, uint32_t most)
{
	/* Beside its jobs, a runner may start helpers, which take no slot. */
	uint32_t limit =
		MIN(runner ? most_alive(first, end) : usual_limit(first, end, stated), most);
	size_t waits = 0, compilations = 0;

	/* A team that ends at once may be followed by other work, which fills few of its places. */
	for (const struct child *child = first + limit; child < end; child++)
		waits += child->level >= limit &&
			 (runner || child->alive >= limit ||
			  survey->threads[child->utid].role == survey->threads[first->utid].role);

	/* A few steps in a row may well be a chain, but one compilation seldom needs another. */
	for (const struct child *child = first + 1; child < end; child++)
		compilations += survey->threads[child->utid].has_driver &&
				survey->threads[child[-1].utid].has_driver;

	bool is_limited = limit > 1 ? waits >= LEAST_SLOT_WAITS && stated <= limit
				    : stated == 1 && (waits >= LEAST_ONE_SLOT_WAITS ||
						      MIN(waits, compilations) >= LEAST_SLOT_WAITS);

	if (!is_limited && !runner)
		return false;

	int64_t usual_ns = 0;

	for (const struct child *child = first; child < end; child++)
		usual_ns += survey_life_ns(survey, &survey->threads[child->utid]) / (end - first);
	for (const struct child *child = first; child < end; child++) {
		struct thread_facts *job = &survey->threads[child->utid];
		/* A parent that reads a job's output may be awake as the first one ends. */
		uint32_t level = child->level ?: child->follows_end * child->alive;

		job->launch = is_limited && child >= first + limit && level >= limit
				      ? LAUNCH_SLOT
				      : LAUNCH_INPUTS;
		job->slots = is_limited ? limit : UNLIMITED_SLOTS;
		job->usual_ns = job->launch == LAUNCH_SLOT ? usual_ns : 0;
	}
	return is_limited;
}

/* The jobs before it ended one by one, until none was left. */
static bool begins_batch(const struct child *child)
{
	return child->alive == 1 && child->level <= 1;
}

/* The child itself; or, since Cargo gives each job a thread, the process that it started; or 0. */
static uint32_t job_process(const struct survey *survey, uint32_t child)
{
	uint32_t utid = survey->threads[child].is_main ? child : survey->threads[child].first_child;

	return survey->threads[utid].is_main ? utid : 0;
}

/* Drops a runner's other threads and its helpers, or a script's paced loop. Yields how many
 * children are left. */
static size_t keep_jobs(const struct survey *survey, bool is_runner, child_list *children)
{
	size_t kept = 0;

	ARRAY_EACH(child, *children)
		if (is_runner ? job_process(survey, child->utid) &&
					!reapers_is_idle_fork(survey, child->utid)
			      : !survey->threads[child->utid].sets_pace)
			children->items[kept++] = *child;
	return children->count = kept;
}

/* A script may keep a server or a logger beside its steps. It is mostly idle, or lasts to the end.
 */
static void drop_companions(const struct finder *finder, child_list *children)
{
	const struct thread_facts *threads = finder->survey->threads;
	int64_t last_start_ts = threads[children->items[children->count - 1].utid].start_ts;
	size_t kept = 0;

	for (size_t i = 0; i < children->count; i++) {
		const struct thread_facts *child = &threads[children->items[i].utid];

		if (!child->is_main || i + LEAST_SLOT_WAITS >= children->count ||
		    child->end_ts <= last_start_ts ||
		    (!child->was_killed && !child->was_signalled && child->end_ts != STILL_ALIVE &&
		     child->end_ts <= threads[child->creator].end_ts &&
		     finder->tree_ns[children->items[i].utid] >=
			     survey_life_ns(finder->survey, child) / COMPANION_PARTS))
			children->items[kept++] = children->items[i];
	}
	children->count = kept;
}

/* Whether most of the children's CPU time is in those of one role. */
static bool is_loop(const struct finder *finder, const child_list *children)
{
	const struct thread_facts *threads = finder->survey->threads;
	AUTO(idmap) struct idmap counts = { 0 };
	int64_t lead_ns = 0;

	ARRAY_EACH(child, *children)
		idmap_put(&counts, threads[child->utid].role,
			  idmap_get(&counts, threads[child->utid].role) + 1);
	ARRAY_EACH(child, *children)
		lead_ns += (idmap_get(&counts, threads[child->utid].role) > LEAST_ONE_SLOT_WAITS
				    ? 1
				    : -1) *
			   finder->tree_ns[child->utid];
	return lead_ns > 0;
}

/* Of a program that is no known runner. Yields 1 or 0. A script may only pass its flag on to a
 * step. A program that runs itself for each job, as Node's test runner does, passes on all its
 * flags. */
static int has_one_slot(struct finder *finder, uint32_t utid, const struct command_line *line,
			const child_list *children)
{
	const struct thread_facts *threads = finder->survey->threads;

	/* A goroutine starts its jobs from any thread, so no thread's children tell a limit. */
	if (!threads[children->items->utid].is_main || threads[utid].is_carrier)
		return 0;
	if (finder->takes_loops)
		return !threads[utid].slot_holder && is_loop(finder, children);
	if (runner_width_flag(line->program, line->words ?: "").count != 1)
		return 0;
	ARRAY_EACH(child, *children) {
		AUTO(command_line) struct command_line job = { 0 };
		int rc = command_line_read(&finder->commands, child->utid, &job);

		if (rc < 0 || runner_of(job.program, job.words ?: "") ||
		    (runner_width_flag(job.program, job.words ?: "").count == 1 &&
		     strcmp(job.program, line->program) != 0))
			return rc;
	}
	return 1;
}

static int study_parent(struct finder *finder, uint32_t utid, child_list *children)
{
	struct survey *survey = finder->survey;
	AUTO(command_line) struct command_line line = { 0 };
	AUTO(idmap) struct idmap makers = { 0 };
	bool has_slots = false;
	int rc = command_line_read(&finder->commands, utid, &line);
	const struct runner *runner = runner_of(line.program, line.words ?: "");

	if (keep_jobs(survey, runner, children) <= LEAST_SLOT_WAITS)
		return rc;

	uint32_t stated = runner && line.words
				  ? runner_stated_slots(runner, line.words, runner->default_slots)
				  : 0;
	/* Only a flag is sure: the environment or a jobserver may have replaced the default. */
	uint32_t most =
		stated ? runner_stated_slots(runner, line.words, UNLIMITED_SLOTS) : UNLIMITED_SLOTS;

	/* Its flags were not recorded, so it is taken for a loop like any other. */
	if (runner && !line.words && finder->takes_loops)
		stated = 1;
	if (!runner && rc == 0) {
		drop_companions(finder, children);
		rc = has_one_slot(finder, utid, &line, children);
		stated = rc > 0;
		rc = MIN(rc, 0);
	}
	find_levels(finder, children);
	if (runner && most_alive(children->items, children->items + children->count) > most) {
		drop_companions(finder, children);
		find_levels(finder, children);
	}
	raise_refills(survey, children, runner ? RUNNER_PROMPT_PARTS : PROMPT_PARTS);
	/* Each batch may have a limit of its own. With one slot, every job looks like a batch. */
	for (size_t first = 0, end; first < children->count; first = end) {
		for (end = first + 1; end < children->count &&
				      (stated == 1 || !begins_batch(&children->items[end]));)
			end++;
		has_slots |= mark_launches(survey, children->items + first, children->items + end,
					   runner, stated, most);
	}
	finder->has_slots |= has_slots;

	uint32_t sleeper = 0;

	for (size_t i = 0; i < children->count && has_slots && rc == 0; i++) {
		AUTO(command_line) struct command_line job = { 0 };
		uint32_t process = job_process(survey, children->items[i].utid);

		if (!process)
			continue;
		rc = command_line_read(&finder->commands, process, &job);
		inputs_find(survey, children->items[i].utid, job.words, &makers);

		/* A sleep makes nothing, so it is there to hold back the next job of another kind.
		 */
		bool sleeps = rc == 0 && strcmp(job.program, "sleep") == 0;

		if (stated == 1 && sleeper && !sleeps)
			*ARRAY_PUSH(survey->threads[children->items[i].utid].inputs) = sleeper;
		sleeper = sleeps ? children->items[i].utid : 0;
	}
	return rc;
}

/* An idle thread that its like keep waking, such as one that writes their results, is no job. */
static bool serves_siblings(const struct survey *survey, const struct thread_facts *thread)
{
	return !thread->is_main && !thread->first_child &&
	       thread->waited[SAME_NAME].count >= REPEATED_WAKES &&
	       thread->running_ns < survey_life_ns(survey, thread) / COMPANION_PARTS;
}

/* Its processes or its threads; for a jobserver, the processes of every make that shares it. */
static void list_children(const struct survey *survey, uint32_t utid, bool is_main, child_list *out)
{
	const struct thread_facts *threads = survey->threads;

	out->count = 0;
	if (!threads[utid].jobserver) {
		for (uint32_t at = threads[utid].first_child; at; at = threads[at].next_sibling)
			if (threads[at].is_main == is_main && !threads[at].is_in_poll &&
			    !threads[at].is_attendant && !serves_siblings(survey, &threads[at]))
				ARRAY_PUSH(*out)->utid = at;
	} else if (is_main && threads[utid].jobserver == utid && threads[utid].is_main) {
		for (uint32_t at = utid + 1; at < survey->focus->utid_limit; at++)
			if (threads[at].is_main && threads[threads[at].creator].jobserver == utid)
				ARRAY_PUSH(*out)->utid = at;
	}
}

static int study_parents(struct finder *finder, struct store *store)
{
	/* It reads thousands of command lines, and other derivations are adding rows meanwhile. */
	STORE_LOCKED(store);
	struct survey *survey = finder->survey;
	const struct focus *focus = survey->focus;
	AUTO(array) child_list children = { 0 };
	int rc = 0;

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit && rc == 0; utid++) {
		struct thread_facts *thread = &survey->threads[utid];

		thread->slot_holder = thread->launch && thread->slots != UNLIMITED_SLOTS
					      ? utid
					      : survey->threads[thread->creator].slot_holder;
		finder->has_slots |= thread->slot_holder;
		/* Its processes and its threads do not take each other's slots. */
		for (int is_main = 0; is_main < 2 && rc == 0; is_main++) {
			list_children(survey, utid, is_main, &children);
			if (children.count > LEAST_SLOT_WAITS)
				rc = study_parent(finder, utid, &children);
		}
	}
	return rc;
}

static void finder_cleanup(struct finder *finder)
{
	command_reader_cleanup(&finder->commands);
	free(finder->live_children);
	free(finder->tree_ns);
}

int slots_find(struct survey *survey, struct store *store, struct error *err)
{
	const struct focus *focus = survey->focus;
	AUTO(finder)
	struct finder finder = { survey,
				 .live_children = mem_new(focus->utid_limit, sizeof(uint32_t)),
				 .tree_ns = mem_new(focus->utid_limit, sizeof(int64_t)) };
	int rc = command_reader_open(&finder.commands, focus, store, err);

	for (uint32_t utid = focus->utid_limit; utid-- > focus->first_utid;) {
		finder.tree_ns[utid] += survey->threads[utid].running_ns;
		if (survey->threads[utid].creator)
			finder.tree_ns[survey->threads[utid].creator] += finder.tree_ns[utid];
	}
	if (rc == 0)
		rc = jobservers_find(survey, &finder.commands);
	executors_find(survey);
	if (rc == 0)
		rc = study_parents(&finder, store);
	if (rc == 0 && survey->wants_slots && !finder.has_slots) {
		finder.takes_loops = true;
		rc = study_parents(&finder, store);
		survey->assumes_slots = finder.has_slots;
	}
	if (rc == 0 && ((survey->wants_slots && !finder.has_slots) || survey->cpus > 2))
		rc = process_pools_find(survey, &finder.commands,
					survey->wants_slots && !finder.has_slots);
	if (finder.has_slots)
		reapers_find(survey);
	return rc;
}
