/*
 * Finds the times at which a thread stopped the rest of its process, as a garbage collector does.
 *
 *	worker-1  ====|..............|====      stopped: it blocked after the stopper woke,
 *	worker-2  =====|.............|====      and the stopper let it go
 *	stopper   ...|===|.......|===|....
 *	gc-1      .......|=======|........      a helper: it was asleep before, and the stopper woke
 *it
 *
 * A thread that one other waits for is only that one's servant. So a stopper has to stop several at
 * once, unless it is known by its name.
 */
#include "analyzer/analysis/survey/internal.h"

/* A stopper naps for less than this while it waits for the others to stop. */
#define MAX_NAP_NS (2 * NS_PER_MS)
/* In a pause, the stopped threads' like run for less than this part of the time. */
#define STOPPED_PARTS 4
/* This many episodes that stop several threads are no accident. */
#define SURE_PAUSES 3

/* CPU time, summed over some threads as they run. */
struct run_clock {
	int32_t running;
	int64_t ns, since_ts;
};

/* What a thread does from one wake-up to the sleep that follows its work. */
struct episode {
	uint32_t number;
	int64_t start_ts;
	int64_t team_ns; /* the time that it and its helpers have run or queued */
	size_t pause;	 /* from 1, once it has let a stopped thread go */
};

struct pause_thread {
	struct episode episode;
	uint32_t boss, boss_episode; /* that it helps in */
	int64_t step_ts;
	int64_t role_ns; /* its role's clock, as its wait began */
	int64_t running_ns, helped_ns;
	int64_t paused_ns; /* the length of its pauses, in which a stopper does most of its work */
	uint32_t master;   /* the one thread of another role that has woken it, or 0 */
	bool has_own_errands;	    /* something else has woken it too */
	uint32_t episodes, crowded; /* that stopped any thread; and several */
};

struct finder {
	struct survey *survey;
	struct pause_thread *threads;
	struct run_clock *roles;
};

static int64_t clock_at(const struct run_clock *clock, int64_t ts)
{
	return clock->ns + clock->running * (ts - clock->since_ts);
}

static bool could_stop_others(const struct survey *survey, uint32_t utid)
{
	const struct thread_facts *thread = &survey->threads[utid];

	return thread->role && !thread->is_main && !thread->is_kernel &&
	       thread->wakes >= 2 - thread->is_vm_thread;
}

static bool is_helping(const struct finder *finder, uint32_t utid, uint32_t boss)
{
	const struct pause_thread *thread = &finder->threads[utid];

	return thread->boss == boss && thread->boss_episode == finder->threads[boss].episode.number;
}

static void count_run(struct finder *finder, const struct step *step)
{
	struct pause_thread *thread = &finder->threads[step->to.utid];
	struct run_clock *role = &finder->roles[finder->survey->threads[step->to.utid].role];
	int64_t ts = step->to.ts;

	*role = (struct run_clock){ role->running + (step->to.state == STATE_RUNNING) -
					    (step->from.state == STATE_RUNNING),
				    clock_at(role, ts), ts };
	if (state_is_active(step->from.state)) {
		thread->episode.team_ns += ts - thread->step_ts;
		if (thread->boss && is_helping(finder, step->to.utid, thread->boss)) {
			finder->threads[thread->boss].episode.team_ns += ts - thread->step_ts;
			thread->helped_ns +=
				step->from.state == STATE_RUNNING ? ts - thread->step_ts : 0;
		}
	}
	thread->running_ns += step->from.state == STATE_RUNNING ? ts - thread->step_ts : 0;
	thread->step_ts = ts;
	if (state_is_blocked(step->to.state))
		thread->role_ns = role->ns;
}

/* `boss` wakes a thread that blocked within its episode. */
static void take_release(struct finder *finder, const struct step *step, uint32_t boss)
{
	struct survey *survey = finder->survey;
	struct pause_thread *stopper = &finder->threads[boss];
	struct episode *episode = &stopper->episode;
	const struct thread_facts *facts = &survey->threads[step->to.utid];
	int64_t ts = step->to.ts, waited_ns = step_duration(step);
	int64_t like_ns =
		clock_at(&finder->roles[facts->role], ts) - finder->threads[step->to.utid].role_ns;

	/* A runtime's compilers wait for tasks, which any of the program's threads may bring. */
	if (facts->keeps_house && !survey->threads[boss].keeps_house)
		return;
	if (facts->role == survey->threads[boss].role || facts->creator == boss ||
	    2 * waited_ns < ts - episode->start_ts || like_ns * STOPPED_PARTS > waited_ns ||
	    2 * (episode->team_ns + ts - stopper->step_ts) < waited_ns)
		return;
	if (!episode->pause) {
		*ARRAY_PUSH(survey->pauses) =
			(struct pause){ episode->start_ts, ts, boss,
					survey->focus->threads[boss].upid, 0 };
		episode->pause = survey->pauses.count;
		stopper->episodes++;
		stopper->paused_ns += ts - episode->start_ts;
	}
	stopper->crowded += ++survey->pauses.items[episode->pause - 1].stopped == 2;
}

/*
 * A recording may begin within a pause, where the stopped look like helpers and the helpers like
 * the stopped. But a helper answers to the stopper alone. Yields whether the thread can be its
 * waker's helper.
 */
static bool note_waker(struct finder *finder, uint32_t utid, uint32_t waker)
{
	const struct thread_facts *facts = finder->survey->threads;
	struct pause_thread *thread = &finder->threads[utid];

	if (facts[waker].role != facts[utid].role) {
		thread->has_own_errands |= !waker || (thread->master && thread->master != waker);
		thread->master = waker;
	}
	return facts[waker].is_vm_thread ? facts[utid].keeps_house : !thread->has_own_errands;
}

static void take_wake(struct finder *finder, const struct step *step)
{
	const struct focus_thread *threads = finder->survey->focus->threads;
	uint32_t utid = step->to.utid, boss = step->to.source == WAKE_TASK ? step->to.other : 0;
	struct pause_thread *thread = &finder->threads[utid];
	bool is_born = step->from.state == STATE_NONE;
	bool may_help = is_born || note_waker(finder, utid, boss);

	if (is_born || thread->episode.pause || !thread->episode.number ||
	    (step_duration(step) >= MAX_NAP_NS && !is_helping(finder, boss, utid)))
		thread->episode = (struct episode){ thread->episode.number + 1, step->to.ts, 0, 0 };
	if (threads[boss].upid != threads[utid].upid || !could_stop_others(finder->survey, boss) ||
	    is_helping(finder, utid, boss) || is_helping(finder, boss, utid))
		return;

	/* A helper that is slow to go back to sleep may do so within the next episode. */
	bool is_old_helper = thread->boss == boss && 2 * thread->helped_ns > thread->running_ns;

	if (!is_born && !is_old_helper && step->from.ts >= finder->threads[boss].episode.start_ts) {
		take_release(finder, step, boss);
	} else if (may_help && !finder->threads[boss].episode.pause) {
		thread->boss = boss;
		thread->boss_episode = finder->threads[boss].episode.number;
	}
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct finder *finder = state;

	EACH_STEP(step, steps, count) {
		if (!finder->survey->threads[step->to.utid].role || step->to.state == STATE_MOVED)
			continue;
		count_run(finder, step);
		if (step->to.flags & CHANGE_WOKEN)
			take_wake(finder, step);
	}
}

/* A stopper's process has threads of another role, besides the one that made it. */
static bool may_have_pauses(const struct survey *survey)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) uint32_t *roles = mem_new(focus->upid_limit, sizeof(*roles));

	for (uint32_t utid = 0; utid < focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];
		uint32_t *role = &roles[focus->threads[utid].upid];

		if (!thread->role || thread->is_main || !thread->running_ns)
			continue;
		if (*role && *role != thread->role)
			return true;
		*role = thread->role;
	}
	return false;
}

/* One of a pool that holds a lock also stops the pool's feeder and its collector. */
static bool has_working_peers(const struct finder *finder, uint32_t utid)
{
	const struct survey *survey = finder->survey;
	const struct focus_thread *threads = survey->focus->threads;
	int64_t peers_ns = 0;

	for (uint32_t peer = 0; peer < survey->focus->utid_limit; peer++)
		if (peer != utid && survey->threads[peer].role == survey->threads[utid].role &&
		    threads[peer].upid == threads[utid].upid &&
		    (finder->threads[peer].boss != utid || finder->threads[peer].episodes))
			peers_ns += survey->threads[peer].running_ns;
	return peers_ns > survey->threads[utid].running_ns / STOPPED_PARTS;
}

static bool is_stopper(const struct finder *finder, uint32_t utid)
{
	const struct thread_facts *facts = &finder->survey->threads[utid];
	const struct pause_thread *thread = &finder->threads[utid];

	if (facts->is_vm_thread)
		return thread->episodes;
	return thread->crowded >= SURE_PAUSES && 2 * thread->crowded >= thread->episodes &&
	       (facts->keeps_house ||
		(2 * thread->paused_ns >= facts->running_ns && !has_working_peers(finder, utid)));
}

static void keep_stoppers(struct finder *finder)
{
	struct survey *survey = finder->survey;
	struct thread_facts *facts = survey->threads;
	size_t kept = 0;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		if (is_stopper(finder, utid))
			facts[utid].stopper = utid;
	ARRAY_EACH(pause, survey->pauses)
		if (facts[pause->utid].stopper)
			survey->pauses.items[kept++] = *pause;
	survey->pauses.count = kept;
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct pause_thread *thread = &finder->threads[utid];

		if (thread->boss && facts[thread->boss].stopper == thread->boss &&
		    2 * thread->helped_ns > facts[utid].running_ns)
			facts[utid].stopper = thread->boss;
	}
}

static int by_process_and_time(const void *left, const void *right)
{
	const struct pause *a = left, *b = right;

	return COMPARE(a->upid, b->upid) ?: COMPARE(a->end_ts, b->end_ts);
}

int64_t survey_paused_ns(const struct survey *survey, uint32_t utid, int64_t from_ts, int64_t to_ts)
{
	const struct pause wanted = { .end_ts = from_ts,
				      .upid = survey->focus->threads[utid].upid };
	const struct pause *pauses = survey->pauses.items;
	size_t low = 0, high = survey->pauses.count;
	int64_t paused_ns = 0;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (by_process_and_time(&pauses[middle], &wanted) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < survey->pauses.count && pauses[low].upid == wanted.upid &&
	       pauses[low].start_ts < to_ts;
	     low++)
		paused_ns += MIN(pauses[low].end_ts, to_ts) - MAX(pauses[low].start_ts, from_ts);
	return survey->threads[utid].stopper ? 0 : MIN(paused_ns, to_ts - from_ts);
}

int pauses_find(struct survey *survey, struct store *store, struct error *err)
{
	if (!may_have_pauses(survey))
		return 0;

	AUTO(mem)
	struct pause_thread *threads = mem_new(survey->focus->utid_limit, sizeof(*threads));
	AUTO(mem) struct run_clock *roles = mem_new(survey->role_count + 1, sizeof(*roles));
	struct finder finder = { survey, threads, roles };
	int rc = walk_all(store, focus_window(survey->focus), take_steps, &finder, err);

	keep_stoppers(&finder);
	ARRAY_SORT(survey->pauses, by_process_and_time);
	return rc;
}
