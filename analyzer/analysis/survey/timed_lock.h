/*
 * A lock that like threads wait for with a timeout, such as Python's global one. A waiter may find
 * it free as its timer ends, so no wake-up tells whom it waited for.
 */
#pragma once

#include "analyzer/analysis/survey/internal.h"

#define TIMED_LOCK_CANDIDATES 3

/* What is known of some peers. A zeroed one has seen no such lock. */
struct timed_lock {
	bool is_proved;	     /* by a whole walk, so its timeout stands */
	int64_t timeout_ns;  /* of their last timed wait for each other, or 0 */
	uint32_t workers[2]; /* the last to start work, and the one before */
	int32_t running;
	uint32_t running_utids; /* their exclusive or: of one, its utid */
	uint32_t last_alone;	/* the last to be the only one running */
	uint32_t last_holder;	/* the last to block after a turn's work, */
	int64_t released_ts;	/* and when */
};

struct timed_waiter {
	int64_t idle_since_ts;		    /* when it last worked, or a timer woke it */
	int64_t timeout_ns, run_at_timeout; /* its last timer sleep, and its CPU time by then */
	int64_t handoffs, handed_ns; /* times that it waited as such a lock changed hands, and those
					timeouts */
	bool was_waited_for;
};

static inline void timed_lock_learn(struct timed_lock *lock, int64_t timeout_ns)
{
	if (!lock->is_proved)
		lock->timeout_ns = timeout_ns;
}

/* The thread gets a CPU or leaves it; `by` is 1 or -1. */
static inline void timed_lock_count_running(struct timed_lock *lock, uint32_t utid, int by)
{
	lock->running += by;
	lock->running_utids ^= utid;
	lock->last_alone = lock->running == 1 ? lock->running_utids : lock->last_alone;
}

/*
 * Takes each step, once the timeout is known. `work_ns` is the thread's CPU time since it woke.
 * Keeps `idle_since_ts` at the last time that it ended some work, or a timer woke it.
 */
void timed_lock_take_step(struct timed_lock *lock, const struct step *step, bool has_timed_out,
			  int64_t work_ns, int64_t *idle_since_ts);
/* Whether the timer that ends this sleep is the lock's. */
bool timed_lock_explains(const struct timed_lock *lock, const struct step *sleep,
			 int64_t idle_since_ts);
/* Who may hold it, likeliest first. Some may be 0. */
void timed_lock_list_candidates(const struct timed_lock *lock, uint32_t out[TIMED_LOCK_CANDIDATES]);
/* Whether `last_holder` let it go just before this sleep's end. */
bool timed_lock_is_changing_hands(const struct timed_lock *lock, const struct step *sleep);

/* Takes each wait that another thread ended, of a thread that has had a timeout. */
void timed_locks_take_wake(struct survey *survey, const struct step *step);
/* After a walk: by utid, the timeout of the lock that each thread takes turns at, or 0. NULL if all
 * are 0. */
int64_t *timed_locks_find(const struct survey *survey);
/* Before another: makes peers of each process's threads that have a timeout. */
void timed_locks_seat(struct survey *survey, const int64_t *timeouts_ns);
