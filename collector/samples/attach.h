/* Begins to sample processes that are already running. */
#pragma once

#include "collector/os/sysfile.h"
#include "collector/samples/sampling.h"

/*
 * Admits each of their threads to the gate, or gives it events unless it has inherited some. Yields
 * 0, or the negative errno of the first refusal; *refused counts the threads that are not sampled.
 */
int attach_processes(struct sampling *sampling, const pid_list *pids, int64_t *refused);
/* Adds the threads that are sampled but not yet known: the gate's members, or else the machine's.
 */
void attach_find_threads(struct sampling *sampling);
/* Puts each CPU's events behind the gate, if that is open; or else closes it. */
void attach_gate(struct perf_events *perf);
