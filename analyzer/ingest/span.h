/* Other programs' writes to trace_marker, in the convention of Android's atrace. */
#pragma once

#include "analyzer/ingest/event.h"

/*
 * Sets the type and payload of `event`, whose tid is already set. "B|pid|name" begins a span and
 * "E|pid" or "E" ends one; anything else is a mark. The payload borrows from `line`, less the
 * newline or NULs at its end.
 */
void span_or_mark(struct slice line, struct event *event);
