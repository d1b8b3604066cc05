/* Begins to sample processes that are already running. */
#pragma once

#include "collector/os/sysfile.h"
#include "collector/samples/sampling.h"

/*
 * Gives events to each of their threads that has not inherited some. Yields 0, or the negative
 * errno of the first refusal; *refused counts the threads that are not sampled.
 */
int attach_processes(struct sampling *sampling, const pid_list *pids, int64_t *refused);
/* Yields 0 or a negative errno. */
int attach_whole_machine(struct sampling *sampling);
