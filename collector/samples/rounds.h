/* A round empties the rings, and passes what they held to the unwinder in time order. */
#pragma once

#include "collector/samples/sampling.h"

/* Yields whether a thread has blocked, or a process has changed: another round is then due soon. */
bool rounds_run(struct sampling *sampling);
/* Any map, block or exit may be among records that were missed, so all is asked of /proc again. */
void rounds_doubt_everything(struct sampling *sampling);
