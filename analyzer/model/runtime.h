/* Tells the code that a user wrote from the C library and the language's runtime beneath it. */
#pragma once

#include "analyzer/ingest/event.h"

bool runtime_has_frame(const struct event_frame *frame);
