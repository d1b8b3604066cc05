/*
 * A lock or a semaphore that is held through a sleep or a call, as a pool of connections is. No
 * thread is at work meanwhile, so the waits for it look like waits for work. What tells is who ends
 * them:
 *
 *	holder  sleep ......... wake, reply
 *	waiter  request, wait ....^ sleep ......... wake, reply
 *
 * The threads of a timer's pool take turns at sleeping in the same way. So a sleep is sure only if
 *the waiters had been given a request.
 */
#pragma once

#include "analyzer/analysis/blame/request_sleeps.h"

struct permits;

struct permits *permits_new(const struct survey *survey);
void permits_free(struct permits *permits);

/* Takes the end of each wait, of any thread. */
void permits_take_step(struct permits *permits, const struct step *step);
/* Takes the start of a wait. Corrects the verdict if it is for a permit, or a holder's sleep or
 * call. */
void permits_judge(const struct permits *permits, const struct change *wait,
		   struct sleep_verdict *verdict);
