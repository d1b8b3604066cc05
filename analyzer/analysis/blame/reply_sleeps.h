/*
 * With no backlog, a sleep within a request shows only by its place:
 *
 *	worker  request, sleep, reply ...... request, sleep, reply
 *
 * An event loop that answers on a timer does the same, and is free meanwhile. So such sleeps are in
 * doubt, until a stack shows that they are in no call that could take a request.
 */
#pragma once

#include "analyzer/analysis/blame/relays.h"
#include "analyzer/analysis/blame/request_sleeps.h"

struct reply_sleeps;

/* Borrows `relays`. */
struct reply_sleeps *reply_sleeps_new(const struct survey *survey, const struct relays *relays);
void reply_sleeps_free(struct reply_sleeps *sleeps);

/* Takes the end of each wait of a pool's thread. */
void reply_sleeps_end_wait(struct reply_sleeps *sleeps, const struct step *step);
/* The thread has woken a process that has sent requests. */
void reply_sleeps_take_reply(struct reply_sleeps *sleeps, uint32_t utid);
/* Takes the start of a timer's sleep. */
struct sleep_verdict reply_sleeps_judge(const struct reply_sleeps *sleeps,
					const struct change *sleep);
