/*
 * A flight recorder's spool mirrors its ring against a crash. It always holds the whole ring, and
 * some older data: once it has grown enough, a fresh copy of the ring takes its place. If the disk
 * takes no more, the ring goes on in memory, and the next fresh copy is tried as usual.
 */
#pragma once

#include "collector/recorder_state.h"

/* Replaces the spool if that is due, and warns if it has fallen behind. Any recorder may call it.
 */
void mirror_maintain(struct recorder *recorder);
/* Whether the spool has fallen behind the ring. If so, warning->text says that to a user. */
bool mirror_is_behind(struct recorder *recorder, struct error *warning);
/* When the drains have ended, makes the spool hold just the ring. An error is left in the journal.
 */
void mirror_finish(struct recorder *recorder);
