/*
 * A thread that waits for one of its like with a request in hand waits for a lock, whatever the
 * holder does meanwhile, and however many are woken at once:
 *
 *	backend  request, wait for a peer, reply ...... request, wait for a peer, reply
 *
 * Those that take turns at accepting wait for a peer too, but a wait for a request follows.
 */
#pragma once

#include "analyzer/analysis/blame/blame.h"

struct turns;

/* Borrows `pools`. */
struct turns *turns_new(const struct survey *survey, const struct pool *pools);
void turns_free(struct turns *turns);

/* Takes the end of each wait, of any thread. */
void turns_take_step(struct turns *turns, const struct step *step);
/* Takes the start of a wait. */
bool turns_is_for_lock(const struct turns *turns, const struct change *wait);
