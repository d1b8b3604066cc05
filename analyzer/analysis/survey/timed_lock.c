#include "analyzer/analysis/survey/timed_lock.h"

/* A try for the lock, or its handing over, takes less than this part of the timeout. */
#define TRY_PARTS 10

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
	if (step_duration(sleep) > 2 * lock->timeout_ns)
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
