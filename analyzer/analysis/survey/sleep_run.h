/*
 * Finds the timer sleeps of one thread that were really one wait: timeouts that it took up again,
 * or polls for something that another thread then did.
 *
 *	timeouts  S..t S..t S.woken      one wait, for the waker
 *	polls     S..t S..t S..x..t run  one wait, until x; the rest is the timer's
 */
#pragma once

#include "analyzer/analysis/survey/collisions.h"

/* A lock is held all through a wait for it. This part of the wait may pass in handing it over. */
#define QUIET_PARTS 4
/* In place of a peer's timeout: no like thread was at work through the wait, and ended it. */
#define NO_PEER (-1)

/* Timer sleeps with almost no work between them. A zeroed one has none. */
struct sleep_run {
	uint32_t pieces, long_retries;
	bool is_asleep; /* in a piece that is not counted yet */
	int64_t start_ts, last_ns, previous_ns, longest_ns;
	int64_t peers_idle_ns; /* for how long, by start_ts, no thread of its name had been at work
				*/

	uint32_t polled_utid; /* who may have been polled for, in the piece `release_piece` */
	uint32_t release_piece;
	int64_t release_ts;
	bool were_peers_idle;	 /* until then */
	bool is_for_lock;	 /* polled_utid held a timed lock */
	bool is_for_holder;	 /* it is a like process that worked all through the run */
	bool is_for_start;	 /* it is a server that has started up */
	bool one_sleep_suffices; /* as a sign of polling */
};

/*
 * A thread's timer sleeps, whatever work lay between. If a wake-up cuts the next one short and the
 * thread then ends, it only ticked until it was stopped.
 */
struct ticks {
	int64_t longest_ns;
	int64_t stopped_ts; /* when that may have happened, or 0 */
	int64_t running_ns; /* the thread's CPU time by then */
};

/* Takes the end of each wait of a thread that is not a main one. */
void ticks_take_wait(struct ticks *ticks, const struct survey *survey, const struct step *step);
void ticks_end_thread(const struct ticks *ticks, struct thread_facts *thread);

/* Whether, for a good part of a wait, no like thread had anything to do. */
static inline bool peers_were_idle(int64_t peers_idle_ns, int64_t waited_ns)
{
	return peers_idle_ns * QUIET_PARTS > waited_ns;
}

/* A timer ended the thread's sleep, at whose start its peers had been idle for `peers_idle_ns`. */
void sleep_run_add_piece(struct sleep_run *run, const struct step *step, int64_t peers_idle_ns);
/* Whether that much work since the last piece is still almost none. */
bool sleep_run_is_brief(const struct sleep_run *run, int64_t work_ns);
/* Likewise, but now and then it may look longer. */
bool sleep_run_is_retry(const struct sleep_run *run, int64_t work_ns);
/* Takes a wait that follows `work_ns` of work. Yields whether it can belong to the run. */
bool sleep_run_admit(struct sleep_run *run, const struct change *wait, int64_t work_ns);
/*
 * Whether the wait that ends in this step is the run's last piece. `wakers` is its waker's errand.
 * If that is a peer that was at work meanwhile, `peers_timeout_ns` is its last sleep; else
 * NO_PEER.
 */
bool sleep_run_ends_with(const struct sleep_run *run, const struct step *step,
			 const struct errand *wakers, int64_t peers_timeout_ns);
/* `polled_utid` did something that the thread may be polling for. */
void sleep_run_offer_release(struct sleep_run *run, uint32_t polled_utid, int64_t ts,
			     int64_t peers_idle_ns);
/* The thread does something else, so if it was polling, it has seen what it polled for. */
void sleep_run_end(struct sleep_run *run, struct survey *survey, uint32_t utid);
/* After the walk. */
void sleep_run_settle(struct survey *survey);
/* Once all turns have been added. */
void sleep_run_sort_turns(struct survey *survey);
