/*
 * The thread that runs a recording: it writes checkpoints, answers clients and checks the limits.
 * Once recorder->stop_reason is set, it turns tracing off, drains what is left, closes the journal,
 * and signals recorder->ended_fd.
 */
#pragma once

#include "collector/recorder_state.h"

/* How often the limits, the CPUs and the cgroup's counters are checked. */
#define TICK_NS (100 * NS_PER_MS)
/* How often partial pages are read. A crash loses at most this much of the recording. */
#define DEFAULT_FLUSH_NS (500 * NS_PER_MS)

/* For thread_start(). The argument is a struct recorder that recorder_setup_run() has set up. */
void *recorder_loop_run(void *argument);
/* The reason to stop, or NULL. */
const char *recorder_loop_limit_reached(struct recorder *recorder);
/* Ends the recording at `ts`, and fills in its outcome. */
void recorder_loop_close_journal(struct recorder *recorder, int64_t ts);
