/*
 * Finds where a pool fell out of its rhythm. A beat is a piece of work that is completed: a reply
 * to another process, or a return to the pool's usual wait for work.
 *
 *	beats     | | | | |                    | | | | |
 *	worker-1  . . . . . =======fsync=======  . . . .      it has had work in hand all along
 *
 * A gap in which every thread only waited for work is a lull, and no stall.
 */
#pragma once

#include "analyzer/analysis/blame/blame.h"

struct rhythm;

struct rhythm *rhythm_new(const struct survey *survey);
void rhythm_free(struct rhythm *rhythm);
void rhythm_prefetch(const struct rhythm *rhythm, uint32_t utid);

/* Whether a thread of the focus woke that one, which is of another process and unlike it. */
bool rhythm_is_reply(const struct survey *survey, const struct change *woken);
/* Whether the stretch is a wait that the network or another process ends. */
bool rhythm_is_request(const struct survey *survey, const struct change *wait);
/* Takes every step. `may_be_idle`: it begins a wait of the focus that no obstruction explains. */
void rhythm_take_step(struct rhythm *rhythm, const struct step *step, bool may_be_idle);
/* Lists the stalls, with no cause yet but STALL_STOPPED. */
int rhythm_finish(struct rhythm *rhythm, struct blame *blame, struct error *err);
