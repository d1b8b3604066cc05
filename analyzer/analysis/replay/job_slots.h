/*
 * Job slots in a replay: a counting semaphore for each parent, or for all under one jobserver. A
 * parent waits for a slot before it starts a job. A job whose inputs may not be ready is started
 * with none, so that those after it can pass, and asks for its own once they are.
 */
#pragma once

#include "analyzer/analysis/replay/players.h"

/* For a job of that parent. */
void job_slots_take(struct replay *replay, uint32_t parent);
/* Yields false if the parent has a free slot. Otherwise it is now waiting for one, to start `job`.
 */
bool job_slots_await(struct replay *replay, uint32_t parent, uint32_t job, uint32_t recorded_slots);
/* Yields false if the job has got a slot. Otherwise it is now waiting for one. */
bool job_slots_await_own(struct replay *replay, uint32_t job, uint32_t recorded_slots);
/* A job of that parent has ended. Yields the job or the parent whose wait that ends, or 0. */
uint32_t job_slots_free(struct replay *replay, uint32_t parent);
