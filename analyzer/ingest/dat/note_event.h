/* Turns a recording's notes into typed events. */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/tracefile/note.h"

/* The event borrows the note's bytes. False for a note that is no event, or of a later release. */
bool note_to_event(const struct note *note, struct event *event);
