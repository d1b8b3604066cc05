/* Takes a recorder from an empty trace instance to a live recording. */
#pragma once

#include "collector/recorder_state.h"

/*
 * Enables the events and the probes, starts the drain, turns tracing on, and waits for the first
 * checkpoint. The instance, the journal, the scope and the probes must exist. After a failure,
 * recorder_free() releases whatever was started.
 */
int recorder_setup_run(struct recorder *recorder, struct error *err);
/* Notes the machine, the command, and the profiles in force. */
void recorder_setup_note_facts(struct recorder *recorder, unsigned profiles);
