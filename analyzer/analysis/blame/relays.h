/*
 * A thread that waits for two processes in turn, each of which it has just woken. One is a client
 * and the other a callee, and the wake-ups do not tell which. Stacks can: a peer's address that
 * several threads wait for at once is one that they have each connected to.
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* One request makes up to this many calls. */
#define MOST_CALLS 4

enum relay_side {
	RELAY_NONE,
	RELAY_UNKNOWN,
	RELAY_CALLEE,
	RELAY_CLIENT,
};

struct relays;

struct relays *relays_new(const struct survey *survey);
void relays_free(struct relays *relays);

/* Whether stacks show that several of the pool's threads are clients of one address. */
bool relays_has_connected(const struct relays *relays, uint32_t role);
/* Takes the start of a wait, and the upid that the thread has last woken beyond the focus. */
enum relay_side relays_judge(struct relays *relays, const struct change *wait, uint32_t last_woken);
/* Takes the end of any wait. */
void relays_end_wait(struct relays *relays, const struct step *step);
