/*
 * A checkpoint is a time before which every CPU's events are in the journal. A recording that is
 * cut short ends at its last one.
 */
#pragma once

#include "collector/recorder_state.h"

/* Asks every drain thread to read its pending pages. Each signals recorder->wakeup_fd when done. */
void checkpoint_wake_drains(struct recorder *recorder);
/* If the slowest drain has passed the last checkpoint, writes the pending notes and a new one. */
void checkpoint_write(struct recorder *recorder);
/*
 * Wakes the drains and waits for a checkpoint at the present. Yields the last checkpoint's time,
 * which is earlier if the drains are stuck.
 */
int64_t checkpoint_now(struct recorder *recorder);
