/*
 * Idle workers may take turns at accepting, under a lock that is no fault:
 *
 *	worker  wait for a peer, wait for a request, wake a peer, work, reply
 *
 * The holder of a connection waits for the network too, but it has called someone first.
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"

struct acceptors;

struct acceptors *acceptors_new(const struct survey *survey);
void acceptors_free(struct acceptors *acceptors);

/* Takes the end of each wait, of any thread, and its waker's work since that one's last wait. */
void acceptors_take_step(struct acceptors *acceptors, const struct step *step, int64_t work_ns);
/* Takes the start of a wait. Yields whether it is for the turn, or for a request in that turn. */
bool acceptors_is_idle(const struct acceptors *acceptors, const struct change *wait);
