#include "analyzer/analysis/blame/rhythm.h"

#include "common/base/histogram_set.h"
#include "common/base/idmap.h"

/* A stall is at least this long, and this many times as long as nine tenths of the work. */
#define LEAST_STALL_NS (20 * NS_PER_MS)
#define STALL_LEAD 20
/* With fewer beats than this, a pool has no rhythm. */
#define LEAST_BEATS 50
/* Work was waiting if this many beats follow a gap within its own length. */
#define BACKLOG_BEATS 3
/* A sort of wait is a pool's usual one from this part of its waits for work. */
#define USUAL_PARTS 20
/* Two stretches of time coincide if they differ by less than this part. */
#define COINCIDENCE_PARTS 10
/* A wait is known by this many of its innermost frames. */
#define SITE_DEPTH 10
/* A wait that lasts this long has a sample of its own. */
#define SAMPLED_WAIT_NS (40 * NS_PER_MS)

struct rhythm_thread {
	int64_t engaged_ts; /* since when it has had work in hand; 0 while it waits for some */
	bool has_request;   /* it was not just the clock that woke it */
	bool is_presumed; /* its wait would be usual, but for a sample that may be of a later one */
	uint32_t beats;
	int64_t stopped_ns; /* by a signal, since it had work in hand */
	const struct sample *next, *end;
};

struct rhythm_pool {
	int64_t beat_ts;
	uint32_t waits, sampled_waits, replies;
	uint32_t beats_since; /* its latest long gap */
	uint64_t
		sort; /* of its last wait; `sorts` has that one's count only once another follows */
	uint32_t sort_count;
	/* Of Go's threads: how many are active; and since when a request has waited beside one. */
	uint32_t active;
	int64_t asked_ts;
};

/* Those of a process's threads that have no name of their own. */
struct replies {
	int64_t last_ts;
	int64_t silence_end_ts, silence_ns; /* of the last long time with none */
	uint32_t stalled_role;		    /* that of the last of them to have a long gap */
};

struct long_gap {
	int64_t start_ts, end_ts;
	uint32_t waiter;
	bool was_stopped;
};

struct rhythm {
	const struct survey *survey;
	struct rhythm_thread *threads;
	struct rhythm_pool *pools;
	struct long_gap *last_gaps;    /* by role */
	struct replies *replies;       /* by upid */
	struct idmap sorts;	       /* how many waits there were of each */
	struct histogram_set *lengths; /* of the work before each beat, by role */
	ARRAY(struct stall) gaps;
};

struct rhythm *rhythm_new(const struct survey *survey)
{
	struct rhythm *rhythm = mem_new(1, sizeof(*rhythm));

	rhythm->survey = survey;
	rhythm->threads = mem_new(survey->focus->utid_limit, sizeof(*rhythm->threads));
	rhythm->pools = mem_new(survey->role_count + 1, sizeof(*rhythm->pools));
	rhythm->last_gaps = mem_new(survey->role_count + 1, sizeof(*rhythm->last_gaps));
	rhythm->lengths = histogram_set_new(survey->role_count + 1);
	rhythm->replies = mem_new(survey->focus->upid_limit, sizeof(*rhythm->replies));
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		struct rhythm_thread *thread = &rhythm->threads[utid];
		size_t count;

		thread->next = samples_of(survey->samples, utid, &count);
		thread->end = count ? thread->next + count : thread->next;
	}
	return rhythm;
}

void rhythm_free(struct rhythm *rhythm)
{
	if (!rhythm)
		return;
	histogram_set_free(rhythm->lengths);
	free(rhythm->threads);
	free(rhythm->pools);
	free(rhythm->last_gaps);
	free(rhythm->replies);
	idmap_cleanup(&rhythm->sorts);
	free(rhythm->gaps.items);
	free(rhythm);
}

void rhythm_prefetch(const struct rhythm *rhythm, uint32_t utid)
{
	const struct rhythm_pool *pool = &rhythm->pools[rhythm->survey->threads[utid].role];

	PREFETCH(&rhythm->threads[utid]);
	__builtin_prefetch(pool);
}

static struct replies *process_replies(const struct rhythm *rhythm, uint32_t utid)
{
	return &rhythm->replies[rhythm->survey->focus->threads[utid].upid];
}

static void count_reply(struct replies *replies, int64_t ts)
{
	if (unlikely(ts - replies->last_ts >= LEAST_STALL_NS / 2)) {
		replies->silence_ns = ts - replies->last_ts;
		replies->silence_end_ts = ts;
	}
	replies->last_ts = ts;
}

/* The longest part of that time, which ends now, in which they gave no reply. */
static int64_t silence_of(const struct replies *replies, int64_t from_ts, int64_t to_ts)
{
	return MAX(to_ts - MAX(replies->last_ts, from_ts),
		   MIN(replies->silence_ns, replies->silence_end_ts - from_ts));
}

/* A runtime such as Go's moves the work among its threads, so another pool may give the replies. */
static bool have_others_replied(const struct rhythm *rhythm, uint32_t utid, int64_t from_ts,
				int64_t to_ts)
{
	return !rhythm->survey->threads[utid].has_own_name &&
	       2 * silence_of(process_replies(rhythm, utid), from_ts, to_ts) < to_ts - from_ts;
}

/* Work that a timer began is no request's. It counts if all replies stopped for just that time. */
static bool has_stopped_replies(const struct rhythm *rhythm, uint32_t utid, int64_t ts)
{
	const struct replies *replies = process_replies(rhythm, utid);
	int64_t from_ts = rhythm->threads[utid].engaged_ts, dur = ts - from_ts;

	if (!from_ts || dur < LEAST_STALL_NS || rhythm->survey->threads[utid].has_own_name)
		return false;

	int64_t silent_ns =
		replies->last_ts < from_ts + dur / 2 ? ts - replies->last_ts : replies->silence_ns;

	return llabs(silent_ns - dur) * COINCIDENCE_PARTS < dur &&
	       (dur - silence_of(replies, from_ts, ts)) * COINCIDENCE_PARTS < dur;
}

/* Counts a beat after the pool's last long gap. */
static void count_backlog(struct rhythm *rhythm, uint32_t role, int64_t ts)
{
	const struct long_gap *gap = &rhythm->last_gaps[role];

	if (++rhythm->pools[role].beats_since != BACKLOG_BEATS ||
	    ts - gap->end_ts >= gap->end_ts - gap->start_ts)
		return;

	enum stall_cause cause = gap->was_stopped ? STALL_STOPPED : STALL_UNKNOWN;

	*ARRAY_PUSH(rhythm->gaps) =
		(struct stall){ gap->start_ts, gap->end_ts, .waiter = gap->waiter, .cause = cause,
				.deed = cause };
}

static void beat(struct rhythm *rhythm, uint32_t utid, int64_t ts)
{
	struct rhythm_thread *thread = &rhythm->threads[utid];
	struct rhythm_pool *pool = &rhythm->pools[rhythm->survey->threads[utid].role];
	int64_t start_ts = MAX(pool->beat_ts, thread->engaged_ts);

	/* A session that comes only to take a lock is no part of the rhythm. */
	if (!thread->engaged_ts)
		return;
	if (unlikely(pool->asked_ts)) {
		start_ts = MAX(pool->beat_ts, MIN(pool->asked_ts, thread->engaged_ts));
		pool->asked_ts = 0;
	} else if (++thread->beats < REPEATED_WAKES) {
		thread->engaged_ts = ts;
		return;
	}
	histogram_set_add(rhythm->lengths, pool - rhythm->pools, ts - start_ts);
	pool->beat_ts = ts;
	count_backlog(rhythm, pool - rhythm->pools, ts);
	if (unlikely(ts - start_ts >= LEAST_STALL_NS) &&
	    !have_others_replied(rhythm, utid, start_ts, ts)) {
		rhythm->last_gaps[pool - rhythm->pools] =
			(struct long_gap){ start_ts, ts, utid,
					   2 * thread->stopped_ns > ts - start_ts };
		pool->beats_since = 0;
		if (!rhythm->survey->threads[utid].has_own_name)
			process_replies(rhythm, utid)->stalled_role = pool - rhythm->pools;
	}
	thread->stopped_ns = 0;
}

static uint32_t count_sort(struct rhythm *rhythm, uint64_t key, uint32_t by)
{
	uint32_t count = idmap_get(&rhythm->sorts, key) + by;

	if (by)
		idmap_put(&rhythm->sorts, key, count);
	return count;
}

static uint32_t count_wait(struct rhythm *rhythm, struct rhythm_pool *pool, uint64_t sort)
{
	if (pool->sort != sort) {
		if (pool->sort_count)
			idmap_put(&rhythm->sorts, pool->sort, pool->sort_count);
		pool->sort = sort;
		pool->sort_count = idmap_get(&rhythm->sorts, sort);
	}
	return ++pool->sort_count;
}

static bool is_jit(const struct frame *frame)
{
	return frame->module && strcmp(frame->module, "[jit]") == 0;
}

static bool has_jit_frame(const struct survey *survey, const struct sample *sample)
{
	const struct stack *stack = samples_stack(survey->samples, sample->stack_id);

	for (uint32_t depth = 0; depth < MIN(stack->count, SITE_DEPTH); depth++)
		if (is_jit(stack->frames[depth]))
			return true;
	return false;
}

/* A JIT compiler keeps changing its frames, so only those within them count. */
static uint64_t site_key(const struct survey *survey, uint32_t role, const struct sample *sample)
{
	const struct stack *stack = samples_stack(survey->samples, sample->stack_id);
	uint64_t key = role;

	for (uint32_t depth = 0; depth < MIN(stack->count, SITE_DEPTH); depth++) {
		const struct frame *frame = stack->frames[depth];

		if (is_jit(frame))
			break;
		key = (key ^ frame->function_id) * 0x9e3779b97f4a7c15ULL;
	}
	return key;
}

/*
 * By its stack, if there is one: a long wait always has its own, and a short one does no harm by
 * taking that of one that soon follows. Otherwise by what ends it, where a timer may be any wait's
 * timeout.
 */
static bool is_usual_wait(struct rhythm *rhythm, const struct change *wait)
{
	const struct survey *survey = rhythm->survey;
	uint32_t role = survey->threads[wait->utid].role;
	struct rhythm_thread *thread = &rhythm->threads[wait->utid];
	struct rhythm_pool *pool = &rhythm->pools[role];
	uint64_t key = 1ULL << 63 | (uint64_t)role << 35 |
		       (uint64_t)survey->threads[wait->other].role << 3 | wait->source;
	bool is_common = count_wait(rhythm, pool, key) * USUAL_PARTS >= ++pool->waits;
	bool is_usual = is_common || wait->source == WAKE_TIMER || wait->source == WAKE_UNKNOWN;

	for (; thread->next != thread->end &&
	       thread->next->ts < wait->ts - (thread->next->is_blocked ? SAMPLE_LEAD_NS : 0);
	     thread->next++) {
		pool->sampled_waits += thread->next->is_blocked;
		count_sort(rhythm, site_key(survey, role, thread->next), thread->next->is_blocked);
	}
	if (thread->next == thread->end || !thread->next->is_blocked ||
	    thread->next->ts - wait->ts > SAMPLED_WAIT_NS || pool->sampled_waits < USUAL_PARTS)
		return is_usual;

	bool is_usual_site =
		count_sort(rhythm, site_key(survey, role, thread->next), 0) * USUAL_PARTS >=
		pool->sampled_waits;
	thread->is_presumed = !is_usual_site && is_common && wait->source != WAKE_TIMER;
	/* Within a JIT compiler's frames, a wait for a lock and one for work are alike. */
	return is_usual_site && (is_usual || !has_jit_frame(survey, thread->next));
}

bool rhythm_is_reply(const struct survey *survey, const struct change *woken)
{
	const struct focus_thread *threads = survey->focus->threads;

	return woken->flags & CHANGE_WOKEN && survey->threads[woken->other].role &&
	       !survey->threads[woken->utid].is_kernel &&
	       threads[woken->other].upid != threads[woken->utid].upid &&
	       survey->threads[woken->other].role != survey->threads[woken->utid].role;
}

bool rhythm_is_request(const struct survey *survey, const struct change *wait)
{
	const struct focus_thread *threads = survey->focus->threads;

	return state_is_blocked(wait->state) &&
	       (wait->source == WAKE_NETWORK ||
		(wait->other && threads[wait->other].upid != threads[wait->utid].upid));
}

static void take_reply(struct rhythm *rhythm, uint32_t utid, int64_t ts)
{
	const struct thread_facts *thread = &rhythm->survey->threads[utid];
	struct replies *replies = process_replies(rhythm, utid);

	rhythm->pools[thread->role].replies++;
	if (!thread->has_own_name) {
		count_reply(replies, ts);
		/* The thread that stalled may never serve again. */
		if (unlikely(replies->stalled_role) && replies->stalled_role != thread->role)
			count_backlog(rhythm, replies->stalled_role, ts);
	}
	beat(rhythm, utid, ts);
}

/*
 * A goroutine that waits at a lock leaves its thread, so the pool has its request in hand, and no
 * thread does. That holds while any of them is active, and can be told only by replies.
 */
static void take_carrier_step(struct rhythm *rhythm, const struct step *step)
{
	struct rhythm_pool *pool = &rhythm->pools[rhythm->survey->threads[step->to.utid].role];

	if (pool->active && !pool->asked_ts && pool->replies >= LEAST_BEATS &&
	    rhythm_is_request(rhythm->survey, &step->from))
		pool->asked_ts = step->to.ts;
	pool->active += state_is_active(step->to.state) - state_is_active(step->from.state);
	if (!pool->active)
		pool->asked_ts = 0;
}

void rhythm_take_step(struct rhythm *rhythm, const struct step *step, bool may_be_idle)
{
	const struct change *to = &step->to;
	struct rhythm_thread *thread = &rhythm->threads[to->utid];

	if (to->state == STATE_MOVED)
		return;
	if (rhythm_is_reply(rhythm->survey, to))
		take_reply(rhythm, to->other, to->ts);
	if (!rhythm->survey->threads[to->utid].role || rhythm->survey->threads[to->utid].is_monitor)
		return;
	if (unlikely(rhythm->survey->threads[to->utid].is_carrier))
		take_carrier_step(rhythm, step);
	if (unlikely(thread->is_presumed) && thread->next->ts > to->ts)
		thread->engaged_ts = 0;
	thread->is_presumed = false;
	if (unlikely(step->from.state == STATE_STOPPED || step->from.state == STATE_TRACED))
		thread->stopped_ns += step_duration(step);
	if (may_be_idle && to->state != STATE_STOPPED && to->state != STATE_TRACED &&
	    is_usual_wait(rhythm, to)) {
		if ((thread->has_request || has_stopped_replies(rhythm, to->utid, to->ts)) &&
		    !rhythm->pools[rhythm->survey->threads[to->utid].role].asked_ts)
			beat(rhythm, to->utid, to->ts);
		thread->engaged_ts = 0;
		thread->has_request = to->source != WAKE_TIMER;
	} else if (to->state == STATE_UNKNOWN) {
		thread->engaged_ts = 0;
	} else if (!thread->engaged_ts) {
		thread->engaged_ts = MAX(to->ts, 1);
	}
}

int rhythm_finish(struct rhythm *rhythm, struct blame *blame, struct error *err)
{
	const struct survey *survey = rhythm->survey;
	AUTO(mem) struct {
		bool has_gap;
		int64_t beats, usual_ns;
	} *pools = mem_new(survey->role_count + 1, sizeof(*pools));

	ARRAY_EACH(gap, rhythm->gaps)
		pools[survey->threads[gap->waiter].role].has_gap = true;
	for (uint32_t role = 0; role <= survey->role_count; role++) {
		if (!pools[role].has_gap)
			continue;

		AUTO(histogram)
		struct histogram lengths = histogram_set_take(rhythm->lengths, role);

		pools[role].beats = lengths.count;
		pools[role].usual_ns = histogram_percentile(&lengths, 90);
	}
	ARRAY_EACH(gap, rhythm->gaps) {
		const struct thread_facts *waiter = &survey->threads[gap->waiter];

		gap->has_replies = rhythm->pools[waiter->role].replies >= LEAST_BEATS;
		gap->usual_ns = pools[waiter->role].usual_ns;
		if (pools[waiter->role].beats >= LEAST_BEATS && !waiter->is_kernel &&
		    !waiter->stopper && !waiter->keeps_house &&
		    !survey->focus->threads[gap->waiter].is_self &&
		    gap->end_ts - gap->start_ts >= STALL_LEAD * gap->usual_ns)
			*ARRAY_PUSH(blame->stalls) = *gap;
	}
	return histogram_set_check(rhythm->lengths, err);
}
