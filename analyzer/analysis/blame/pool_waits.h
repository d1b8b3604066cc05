/* Tells what a wait of a service's thread is: idle time, or which obstruction. */
#pragma once

#include "analyzer/analysis/blame/blame.h"
#include "analyzer/analysis/blame/request_sleeps.h"

struct pool_waits {
	const struct survey *survey;
	const struct pool *pools;
	struct request_sleeps *sleeps; /* the caller gives it each wake-up */
	struct permits *permits;
	struct turns *turns;
	struct acceptors *acceptors;
	struct spin_sites *sites; /* NULL without stacks */
};

/* Borrows `pools`. */
struct pool_waits pool_waits_begin(const struct survey *survey, const struct pool *pools);
void pool_waits_cleanup(struct pool_waits *waits);

/* Takes the end of each wait, of any thread, and its waker's work since that one's last wait. */
void pool_waits_take_end(struct pool_waits *waits, const struct step *step, int64_t work_ns);
/* Takes the start of each wait of the focus. Sets *sleep if it may be within a request. */
enum kind pool_waits_judge(struct pool_waits *waits, const struct change *stretch,
			   struct wait_cursor *cursor, struct sleep_verdict *sleep);
/* A lock that an unlike thread holds looks like a wait for work, but for a stack from before `ts`.
 */
bool pool_waits_is_seen_at_lock(const struct pool_waits *waits, const struct change *wait,
				int64_t woken_ts, int64_t ts);
