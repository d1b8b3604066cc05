#include "analyzer/analysis/blame/stalls.h"

#include "analyzer/analysis/path.h"

#define MAX_STALLS 200
#define UNUSUAL_PARTS 10
/* A stall is a finding from this length, at which a person notices it. */
#define NOTICED_STALL_NS (100 * NS_PER_MS)
/* Stalls are rare if they begin in at most this many of the periods. */
#define RARE_PERIODS 5
/* A process's pauses are a finding of their own from this part of the wall time. */
#define PAUSE_PARTS 20

/* A wait made a backlog if it took this part of the gap, at its start and in one piece. */
#define BACKLOG_PARTS 10

const char *stall_cause_name(enum stall_cause cause)
{
	static const char *const names[STALL_CAUSES] = {
		"unknown", "cpu",   "disk",	 "sleep",   "network",
		"device",  "queue", "throttled", "stopped", "outside_process",
		"pause",   "lock",  "child",
	};

	return names[cause];
}

/* The path's time in one thread's one activity. */
struct deed {
	uint32_t utid;
	enum stall_cause cause;
	int64_t ns, longest_ts, longest_ns;
};

struct trail {
	const struct survey *survey;
	const struct throttling *throttling;
	ARRAY(struct deed) deeds;
};

static enum stall_cause cause_of(const struct survey *survey, const struct change *stretch,
				 uint32_t waiter)
{
	static const uint8_t by_source[WAKE_SOURCE_COUNT] = {
		[WAKE_TIMER] = STALL_SLEEP,
		[WAKE_DISK] = STALL_DISK,
		[WAKE_NETWORK] = STALL_NETWORK,
		[WAKE_IRQ] = STALL_DEVICE,
	};

	if (waiter)
		return STALL_OUTSIDE;
	if (survey->threads[stretch->utid].stopper)
		return STALL_PAUSE;
	if (state_is_active(stretch->state))
		return stretch->state == STATE_RUNNING ? STALL_CPU : STALL_QUEUE;
	return state_is_blocked(stretch->state) ? by_source[stretch->source] : STALL_UNKNOWN;
}

static void add_step(void *state, const struct change *stretch, uint32_t waiter, int64_t ts,
		     int64_t dur)
{
	struct trail *trail = state;
	struct deed step = { waiter ?: stretch->utid, cause_of(trail->survey, stretch, waiter), dur,
			     ts, dur };

	if (step.cause == STALL_QUEUE &&
	    2 * throttling_held_ns(trail->throttling, step.utid, ts, ts + dur) > dur)
		step.cause = STALL_THROTTLED;
	ARRAY_EACH(deed, trail->deeds) {
		if (deed->utid != step.utid || deed->cause != step.cause)
			continue;
		step.ns = deed->ns += dur;
		*deed = dur > deed->longest_ns ? step : *deed;
		return;
	}
	*ARRAY_PUSH(trail->deeds) = step;
}

static struct place place_between(const struct survey *survey, uint32_t utid, int64_t from_ts,
				  int64_t to_ts, bool is_blocked)
{
	AUTO(array) witness_list witnesses = { 0 };
	size_t count;
	const struct sample *samples =
		samples_between(survey->samples, utid, from_ts, to_ts, &count);

	for (size_t i = 0; i < count; i++) {
		int64_t until_ts = i + 1 < count ? samples[i + 1].ts : to_ts;

		if (samples[i].is_blocked == is_blocked)
			*ARRAY_PUSH(witnesses) = (struct witness){
				&samples[i], samples_stack(survey->samples, samples[i].stack_id),
				is_blocked ? (double)(until_ts - samples[i].ts + 1) : 1, utid
			};
	}
	return place_of(survey->samples, &witnesses);
}

/* Whether the thread spends under a tenth of its other time in that function. */
static bool is_unusual(const struct survey *survey, const struct stall *stall)
{
	size_t count, others = 0, there = 0;
	const struct sample *samples = samples_of(survey->samples, stall->utid, &count);

	for (size_t i = 0; i < count && stall->place.frame; i++) {
		const struct frame *user =
			samples_stack(survey->samples, samples[i].stack_id)->user;

		if (samples[i].is_blocked ||
		    (samples[i].ts >= stall->start_ts && samples[i].ts <= stall->end_ts))
			continue;
		others++;
		there += user && user->function_id == stall->place.frame->function_id;
	}
	return there * UNUSUAL_PARTS < others;
}

/*
 * Where no reply can be seen, a thread that works off a backlog does not return to its wait either.
 * Then a stall needs one long wait, or a function that the thread seldom runs.
 */
static bool is_sure(const struct survey *survey, const struct stall *stall, const struct deed *deed)
{
	if (stall->has_replies || stall->utid != stall->waiter)
		return true;
	return deed->cause == STALL_CPU ? is_unusual(survey, stall)
					: 2 * deed->longest_ns >= stall->end_ts - stall->start_ts;
}

/* With no replies to see, the gap lasts until the thread has worked off what piled up in its wait.
 */
static void leave_out_backlog(struct stall *stall, const struct trail *trail, struct deed *most)
{
	const struct deed *wait = NULL;

	ARRAY_EACH(deed, trail->deeds)
		if ((deed->cause != STALL_CPU || deed->utid != stall->waiter) &&
		    (!wait || deed->longest_ns > wait->longest_ns))
			wait = deed;
	if (!wait || wait->longest_ns < (stall->end_ts - stall->start_ts) / BACKLOG_PARTS ||
	    wait->longest_ns < wait->ns - wait->ns / BACKLOG_PARTS ||
	    wait->longest_ts - stall->start_ts > wait->longest_ns / BACKLOG_PARTS)
		return;
	/* The rest must be its own work. */
	if (most->longest_ts != wait->longest_ts &&
	    (most->utid != stall->waiter || most->cause != STALL_CPU))
		return;
	*most = *wait;
	stall->end_ts = wait->longest_ts + wait->longest_ns;
}

static bool is_fresh_child(const struct survey *survey, const struct stall *stall, uint32_t utid)
{
	return survey->focus->threads[utid].upid != survey->focus->threads[stall->waiter].upid &&
	       survey->threads[utid].start_ts >= stall->start_ts &&
	       thread_descends_from(survey->threads, utid, stall->waiter);
}

/* Whatever the children did, the waiter's deed was to wait for them. */
static struct deed blame_on_child(struct stall *stall, const struct trail *trail, uint32_t child)
{
	struct deed wait = { stall->waiter, STALL_CHILD, .ns = 0 };

	stall->child = child;
	ARRAY_EACH(deed, trail->deeds)
		wait.ns += deed->utid != stall->waiter ? deed->ns : 0;
	wait.longest_ns = wait.ns;
	return wait;
}

/* Until it proved to be a stall, such a wait passed for one for work. */
static void count_as_obstructed(struct blame *blame, const struct survey *survey,
				const struct stall *stall, int64_t ns)
{
	const struct thread_facts *waiter = &survey->threads[stall->waiter];
	int64_t *time = blame->pools[waiter->role].time;

	if (waiter->is_carrier || (stall->cause != STALL_SLEEP && stall->cause != STALL_NETWORK &&
				   stall->cause != STALL_OUTSIDE && stall->cause != STALL_CHILD))
		return;
	ns = MIN(ns, time[KIND_IDLE]);
	time[KIND_IDLE] -= ns;
	time[stall->cause == STALL_SLEEP ? KIND_SLEEP : KIND_EXTERNAL] += ns;
}

/* Finds the main deed on the path back from its end. Yields 1, or 0 if it may be no stall at all.
 */
static int explain(struct stall *stall, const struct blame_pass *pass, struct store *store,
		   struct error *err)
{
	const struct survey *survey = pass->survey;
	struct trail trail = { survey, &pass->occupancy.throttling, .deeds = { 0 } };
	struct deed most = { .utid = stall->waiter };
	int64_t cause_ns[STALL_CAUSES] = { 0 };
	int rc = path_follow_thread(survey, store, stall->waiter, stall->start_ts, stall->end_ts,
				    &(struct path_sink){ add_step, NULL, &trail }, err);

	ARRAY_EACH(deed, trail.deeds)
		cause_ns[deed->cause] += deed->ns;
	ARRAY_EACH(deed, trail.deeds)
		if ((COMPARE(cause_ns[deed->cause], cause_ns[most.cause])
			     ?: COMPARE(deed->ns, most.ns)) > 0)
			most = *deed;
	if (!stall->has_replies)
		leave_out_backlog(stall, &trail, &most);
	/* Which of Go's threads happens to give the next reply says nothing. */
	if (survey->threads[most.utid].is_carrier &&
	    survey->threads[most.utid].role == survey->threads[stall->waiter].role)
		stall->waiter = most.utid;
	if (is_fresh_child(survey, stall, most.utid))
		most = blame_on_child(stall, &trail, most.utid);
	free(trail.deeds.items);
	stall->utid = survey->threads[most.utid].stopper ?: most.utid ?: stall->waiter;
	stall->cause = stall->deed = most.cause;
	if (most.cause == STALL_CPU)
		stall->place =
			place_between(survey, most.utid, stall->start_ts, stall->end_ts, false);
	else if (most.cause != STALL_QUEUE && most.cause != STALL_THROTTLED &&
		 most.cause != STALL_PAUSE)
		stall->place = place_between(survey, most.utid, stall->start_ts - NS_PER_MS,
					     stall->end_ts, true);
	/* A pause or a quota stops the waiter and whom it waits for alike. */
	if (stall->utid != stall->waiter && most.cause != STALL_PAUSE &&
	    most.cause != STALL_THROTTLED) {
		stall->cause = STALL_LOCK;
		stall->wait = place_between(survey, stall->waiter, stall->start_ts - NS_PER_MS,
					    stall->end_ts, true);
	}
	if (rc < 0 || !is_sure(survey, stall, &most))
		return rc;
	count_as_obstructed(pass->blame, survey, stall, most.ns);
	return 1;
}

static int longest_first(const void *left, const void *right)
{
	const struct stall *a = left, *b = right;

	return COMPARE(b->end_ts - b->start_ts, a->end_ts - a->start_ts) ?:
	       COMPARE(a->start_ts, b->start_ts)			 ?:
									   COMPARE(a->waiter, b->waiter);
}

/* The processes of one service stall together. */
static uint32_t unit_of(const struct survey *survey, uint32_t utid)
{
	return survey->subject == SUBJECT_MACHINE ? survey->focus->threads[utid].upid : 0;
}

int stalls_explain(const struct blame_pass *pass, struct store *store, struct error *err)
{
	const struct survey *survey = pass->survey;
	struct blame *blame = pass->blame;
	struct stall *stalls = blame->stalls.items;
	size_t kept = 0;
	int rc = 0;

	ARRAY_SORT(blame->stalls, longest_first);
	for (size_t i = 0; i < MIN(blame->stalls.count, MAX_STALLS) && rc >= 0; i++) {
		bool is_known = false;

		for (size_t at = 0; at < kept; at++)
			is_known |= stalls[at].start_ts < stalls[i].end_ts &&
				    stalls[i].start_ts < stalls[at].end_ts &&
				    unit_of(survey, stalls[at].waiter) ==
					    unit_of(survey, stalls[i].waiter);
		if (is_known)
			continue;
		stalls[kept] = stalls[i];
		stalls[kept].utid = stalls[kept].waiter;
		rc = stalls[kept].cause == STALL_STOPPED ? 1
							 : explain(&stalls[kept], pass, store, err);
		kept += rc > 0;
	}
	blame->stalls.count = kept;
	return MIN(rc, 0);
}

static size_t bucket_of(const struct buckets *buckets, int64_t ts)
{
	return (MIN(MAX(ts, buckets->start_ts), buckets->end_ts - 1) - buckets->start_ts) /
	       buckets->width;
}

/* A bit for each period that it touches. */
static uint32_t periods_of(const struct buckets *buckets, const struct stall *stall)
{
	return (2U << bucket_of(buckets, stall->end_ts) / PERIOD_BUCKETS) -
	       (1U << bucket_of(buckets, stall->start_ts) / PERIOD_BUCKETS);
}

static void charge_stretch(struct blame *blame, struct cause cause, int64_t from_ts, int64_t to_ts)
{
	size_t first = bucket_of(&blame->buckets, from_ts);

	for (size_t at = first; at <= bucket_of(&blame->buckets, to_ts); at++) {
		int64_t start_ts = MAX(from_ts, buckets_start(&blame->buckets, at)),
			end_ts = MIN(to_ts, buckets_start(&blame->buckets, at + 1));

		if (start_ts < end_ts)
			*ARRAY_PUSH(blame->charges) =
				(struct charge){ cause,
						 at,
						 .waits = at == first,
						 .first_ts = start_ts,
						 .last_ts = end_ts,
						 .own_ns = end_ts - start_ts };
	}
}

/* What each process, or the one service, has in which periods. */
struct unit {
	uint32_t stalled, begun, held;
	int64_t paused_ns;
};

void stalls_charge(struct blame *blame, const struct survey *survey, hold_list *holds)
{
	AUTO(mem) struct unit *units = mem_new(survey->focus->upid_limit + 1, sizeof(*units));

	ARRAY_EACH(pause, survey->pauses)
		units[unit_of(survey, pause->utid)].paused_ns += pause->end_ts - pause->start_ts;
	ARRAY_EACH(pause, survey->pauses)
		charge_stretch(blame, (struct cause){ KIND_PAUSE, pause->utid, 0 }, pause->start_ts,
			       pause->end_ts);
	ARRAY_EACH(stall, blame->stalls) {
		struct unit *unit = &units[unit_of(survey, stall->waiter)];

		stall->is_charged = stall->end_ts - stall->start_ts >= NOTICED_STALL_NS &&
				    (stall->cause != STALL_PAUSE ||
				     unit->paused_ns * PAUSE_PARTS < focus_wall_ns(survey->focus));

		uint32_t periods = stall->is_charged ? periods_of(&blame->buckets, stall) : 0;

		unit->stalled |= periods;
		unit->begun |= periods & -periods;
	}
	ARRAY_EACH(hold, *holds) {
		struct unit *unit = &units[unit_of(survey, hold->cause.utid)];

		if (__builtin_popcount(unit->begun) <= RARE_PERIODS &&
		    unit->stalled >> hold->period & 1)
			hold->is_repeated = false;
		unit->held |= (uint32_t)hold->is_repeated << hold->period;
	}
	ARRAY_EACH(stall, blame->stalls) {
		stall->is_charged &= !(units[unit_of(survey, stall->waiter)].held &
				       periods_of(&blame->buckets, stall));
		if (stall->is_charged)
			charge_stretch(blame,
				       (struct cause){ KIND_STALL, stall->utid, stall->cause },
				       stall->start_ts, stall->end_ts);
	}
}
