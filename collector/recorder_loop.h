/*
 * The thread that runs a recording: it writes checkpoints, answers clients and checks the limits.
 * Once recorder->stop_reason is set, it turns tracing off, drains what is left, closes the journal,
 * and signals recorder->ended_fd.
 */
#pragma once

/* For thread_start(). The argument is a struct recorder that recorder_setup_run() has set up. */
void *recorder_loop_run(void *argument);
