/*
 * Replays of one graph and scenario, with up to two cures each. None is played twice, and one that
 * is expected is played by a thread that has nothing else to do. Any thread may ask for one.
 */
#pragma once

#include <pthread.h>

#include "analyzer/analysis/replay/replay.h"

struct trials {
	const struct graph *graph;
	struct scenario scenario; /* with no cure */
	/* Above 0: all that is wanted of a cure that gains less is to know that. Its outcome
	 * varies. */
	double least_gain_ns;
	_Atomic double limit_ns; /* the baseline less that, once it is known; else 0 */
	ARRAY(struct trial *) list;
	pthread_mutex_t lock; /* of the list */
};

/* The cures are copied, and may be NULL. Only speed depends on this call. */
void trials_expect(struct trials *trials, const struct cure *cure, const struct cure *second);
struct outcome trials_play(struct trials *trials, const struct cure *cure,
			   const struct cure *second);
/* Those that were expected and have not begun are never played. */
void trials_cleanup(struct trials *trials);
