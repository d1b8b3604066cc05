/*
 * Finds the timer sleeps of one thread that were really one wait: timeouts that it took up again,
 * or polls for something that another thread then did.
 *
 *	timeouts  S..t S..t S.woken      one wait, for the waker
 *	polls     S..t S..t S..x..t run  one wait, until a child's exit at x; the rest is the
 *timer's
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* A lock is held all through a wait for it. This part of the wait may pass in handing it over. */
#define QUIET_PARTS 4

/* Timer sleeps with almost no work between them. A zeroed one has none. */
struct series {
	uint32_t pieces;
	bool is_asleep; /* in a piece that is not counted yet */
	int64_t start_ts, last_ns, longest_ns;
	int64_t quiet_ns; /* its name's quiet clock at start_ts */

	uint32_t releaser; /* who may have been polled for, in the piece `release_piece` */
	uint32_t release_piece;
	int64_t release_ts;
	bool is_quiet; /* until then */
	bool is_sure;  /* though one piece is otherwise no sign of polling */
};

/* Whether, for a good part of a wait, no like thread had anything to do. */
static inline bool wait_is_quiet(int64_t quiet_ns, int64_t waited_ns)
{
	return quiet_ns * QUIET_PARTS > waited_ns;
}

/* A timer ended the thread's sleep, which began with its name's clock at `quiet_ns`. */
void series_add_piece(struct series *series, const struct step *step, int64_t quiet_ns);
/* Whether that much work since the last piece is still almost none. */
bool series_is_retry(const struct series *series, int64_t work_ns);
/* Whether a wait that follows `work_ns` of work can belong to the series. */
bool series_admits(const struct series *series, const struct change *wait, int64_t work_ns);
/* Whether the wait that ends in this step is the series' last piece. */
bool series_ends_with(const struct series *series, const struct step *step);
/* `releaser` did something that the thread may be polling for. */
void series_offer_release(struct series *series, uint32_t releaser, int64_t ts, int64_t quiet_ns);
/* The thread does something else, so if it was polling, it has seen what it polled for. */
void series_end(struct series *series, struct survey *survey, uint32_t utid);
/* After the walk, and once all turns have been added. */
void series_settle(struct survey *survey);
