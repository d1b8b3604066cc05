/*
 * Takes the stack of a thread whose wait has no sample. The kernel samples switches by count, so it
 * would miss one long wait among 100,000 short ones, and it knows nothing of a wait that began
 * before the recording. /proc/TID/syscall gives a sleeping thread's call, stack pointer and program
 * counter, and its stack stands still to be read. The thread is not disturbed.
 */
#pragma once

#include "collector/samples/sampling.h"

/* Call it after a round. Yields whether some waits are still without a stack. */
bool sleepers_sample(struct sampling *sampling);
/* Has every wait that is going on sampled again. */
void sleepers_renew(struct sampling *sampling);
