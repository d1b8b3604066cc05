/* Tells each thread's sleep_run who may have done what it polls for, or held the lock that it
 * tries. */
#pragma once

#include "analyzer/analysis/survey/walk.h"

/* Shorter work outlasts no two sleeps of a process that polls. */
#define MIN_HOLD_NS (2 * NS_PER_MS)

/* To a thread that has a run of sleeps. `waits_for_it`: the polled one now waits for the poller. */
void polls_offer_release(struct survey *survey, uint32_t utid, uint32_t polled_utid, int64_t ts,
			 bool waits_for_it);
/* A timer ended the sleep, which is the run's latest piece. */
void polls_take_timeout(struct survey *survey, const struct step *step);
/* For sleep_run_ends_with(), of the wait that ends in this step. */
int64_t polls_peers_timeout(const struct survey *survey, const struct step *step);
/* A process is not seen to have ended until its last thread has, which may take another try. */
void polls_take_late_end(struct survey *survey, uint32_t utid, int64_t ts);
/* The process of that main thread has ended. */
void polls_take_process_end(struct survey *survey, uint32_t utid, int64_t ts);
/*
 * A thread with a run of sleeps wakes this one. If that is a server that started up during the last
 * of them, they were tries to reach it.
 */
void polls_take_first_request(struct survey *survey, const struct step *step);
