/*
 * The pool of a Go service. Its threads are parked and started as the runtime likes, so what counts
 * is how many are active at once:
 *
 * - Its idle time is that of the CPUs that it left alone.
 * - The runtime has a thread wait for the network while it may run one more goroutine. So a steady
 *   number of active threads, none of which a request wakes, is the limit: GOMAXPROCS.
 * - If one is active while others take requests in and park again, the requests wait at a lock.
 */
#pragma once

#include "analyzer/analysis/blame/holds.h"

struct goroutines;

/* Yields NULL if no process is Go's. */
struct goroutines *goroutines_new(const struct survey *survey, const struct blame *blame);
void goroutines_free(struct goroutines *goroutines);

/* Takes each step of any thread. */
void goroutines_take_step(struct goroutines *goroutines, const struct step *step, int64_t now);
/* Corrects a period of that pool, which ends now. */
void goroutines_close(struct goroutines *goroutines, uint32_t role, int64_t now,
		      struct period *period);
