/*
 * A segment is a part of a recording that can be read without what came before, because it begins
 * with notes on the state of the machine. An ordinary recording is one segment. A flight recorder
 * keeps beginning new ones, so that it can drop the oldest (collector/spool/ring.h).
 */
#pragma once

#include "collector/recorder_state.h"

/*
 * Notes the CPUs, the tasks and the scope as they are now. Call it with tracing on, after
 * journal_begin_segment(). The first call sets recorder->start_ts.
 */
void segment_write_start_notes(struct recorder *recorder);
/* Begins a new segment if a flight recorder's newest one is full. */
void segment_begin_if_due(struct recorder *recorder);
