#include "analyzer/analysis/survey/timed_lock.h"

#include "analyzer/analysis/survey/walk.h"

/* A try for the lock, or its handing over, takes less than this part of the timeout. */
#define TRY_PARTS 10
/* Threads that only chance to meet after a sleep do so for less than this part of their work. */
#define CHANCE_PARTS 8

void timed_lock_take_step(struct timed_lock *lock, const struct step *step, bool has_timed_out,
			  int64_t work_ns, int64_t *idle_since_ts)
{
	const struct change *from = &step->from, *to = &step->to;

	if (state_is_blocked(from->state) && from->source == WAKE_TIMER) {
		*idle_since_ts = to->ts;
	} else if (state_is_blocked(to->state) && work_ns * TRY_PARTS >= lock->timeout_ns) {
		lock->last_holder = to->utid;
		lock->released_ts = *idle_since_ts = to->ts;
	} else if (lock->workers[0] != to->utid && state_is_active(from->state) &&
		   state_is_active(to->state) && (from->state == STATE_RUNNING || !has_timed_out)) {
		lock->workers[1] = lock->workers[0];
		lock->workers[0] = to->utid;
	}
}

bool timed_lock_explains(const struct timed_lock *lock, const struct step *sleep,
			 int64_t idle_since_ts)
{
	if (2 * step_duration(sleep) > 3 * lock->timeout_ns)
		return false;
	/* A thread that was woken in vain sleeps again, until the same deadline. */
	return 2 * step_duration(sleep) >= lock->timeout_ns ||
	       llabs(sleep->to.ts - idle_since_ts - lock->timeout_ns) * TRY_PARTS <=
		       lock->timeout_ns;
}

void timed_lock_list_candidates(const struct timed_lock *lock, uint32_t out[TIMED_LOCK_CANDIDATES])
{
	out[0] = lock->workers[0];
	out[1] = lock->workers[1];
	/* A holder that got the lock as its own timer ended was never seen to start work. */
	out[2] = lock->last_alone;
}

bool timed_lock_is_changing_hands(const struct timed_lock *lock, const struct step *sleep)
{
	return lock->last_holder != sleep->to.utid && lock->released_ts > sleep->from.ts &&
	       (sleep->to.ts - lock->released_ts) * TRY_PARTS <= lock->timeout_ns;
}

static int64_t work_since_timeout(const struct survey *survey, uint32_t utid, int64_t ts)
{
	return running_at(survey, utid, ts) - survey->walk->threads[utid].timed.run_at_timeout;
}

/*
 * Two threads have one timeout. One of them has only just timed out, and the other has worked
 * meanwhile. Either may wait for the other, as the lock changes hands.
 */
void timed_locks_take_wake(struct survey *survey, const struct step *step)
{
	uint32_t utid = step->to.utid, other = step->from.other;
	struct timed_waiter *waiter = &survey->walk->threads[utid].timed,
			    *waker = &survey->walk->threads[other].timed;

	if (llabs(waker->timeout_ns - waiter->timeout_ns) * TRY_PARTS > waiter->timeout_ns ||
	    step_duration(step) > waiter->timeout_ns ||
	    survey->focus->threads[utid].upid != survey->focus->threads[other].upid)
		return;

	int64_t own_ns = work_since_timeout(survey, utid, step->to.ts),
		others_ns = work_since_timeout(survey, other, step->to.ts);

	if (MIN(own_ns, others_ns) * TRY_PARTS > waiter->timeout_ns ||
	    2 * MAX(own_ns, others_ns) < waiter->timeout_ns)
		return;
	waiter->handoffs++;
	waiter->handed_ns += waiter->timeout_ns;
	waker->was_waited_for = true;
	survey->walk->timed_handoffs++;
}

static uint64_t process_and_name(const struct survey *survey, uint32_t utid)
{
	return (uint64_t)survey->focus->threads[utid].upid << 32 | survey->threads[utid].name_id;
}

int64_t *timed_locks_find(const struct survey *survey)
{
	const struct focus *focus = survey->focus;

	if (survey->walk->timed_handoffs < REPEATED_WAKES / 2)
		return NULL;

	AUTO(idmap) struct idmap takers = { 0 };
	AUTO(mem) struct sums {
		int64_t handoffs, handed_ns, running_ns;
	} *processes = mem_new(focus->upid_limit, sizeof(*processes));
	int64_t *timeouts_ns = NULL;

	for (uint32_t utid = 0; utid < focus->utid_limit; utid++) {
		const struct timed_waiter *thread = &survey->walk->threads[utid].timed;
		struct sums *process = &processes[focus->threads[utid].upid];

		if (!thread->handoffs && !thread->was_waited_for)
			continue;
		idmap_put(&takers, process_and_name(survey, utid), 1);
		process->handoffs += thread->handoffs;
		process->handed_ns += thread->handed_ns;
		process->running_ns += survey->threads[utid].running_ns;
	}
	for (uint32_t utid = 0; utid < focus->utid_limit; utid++) {
		const struct sums *process = &processes[focus->threads[utid].upid];

		if (process->handoffs < REPEATED_WAKES / 2 ||
		    process->handed_ns < process->running_ns / CHANCE_PARTS ||
		    !idmap_get(&takers, process_and_name(survey, utid)))
			continue;
		timeouts_ns = timeouts_ns ?: mem_new(focus->utid_limit, sizeof(*timeouts_ns));
		timeouts_ns[utid] = process->handed_ns / process->handoffs;
	}
	return timeouts_ns;
}

void timed_locks_seat(struct survey *survey, const int64_t *timeouts_ns)
{
	struct survey_walk *walk = survey->walk;
	uint32_t first_id = survey->name_count + 1;

	free(walk->peers);
	walk->peers = mem_new_apart(first_id + survey->focus->upid_limit, sizeof(*walk->peers));
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		if (!timeouts_ns[utid])
			continue;
		survey->threads[utid].has_timed_lock = true;
		walk->threads[utid].peers_id = first_id + survey->focus->threads[utid].upid;
		peers_of(survey, utid)->lock =
			(struct timed_lock){ .is_proved = true, .timeout_ns = timeouts_ns[utid] };
	}
}
