/*
 * The recorder's setup and loop where tracefs is closed. They record a command's own threads
 * through perf events: see collector/rootless/rootless.h.
 */
#pragma once

#include "collector/recorder_state.h"

/* Whether these settings need nothing that only tracefs has, and perf events are allowed. */
bool recorder_rootless_can_serve(const struct settings *settings);
/* Call it on the thread that will fork the command, before any other is started. */
int recorder_rootless_start(struct recorder *recorder, struct error *err);
/* The function of the loop's thread, in place of recorder_loop_run(). */
void *recorder_rootless_run(void *argument);
