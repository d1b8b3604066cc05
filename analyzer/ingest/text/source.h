/* Reads ftrace text: the kernel's trace file, trace-cmd report, Android systrace and perf script.
 */
#pragma once

#include "analyzer/ingest/source.h"
#include "analyzer/ingest/stream.h"

/* A longer line is left out, with a warning. */
#define TEXT_MAX_LINE_BYTES 65536

/* Takes over `stream`. Reads as far as the first event, and refuses text that has none. */
int text_source_open(struct stream *stream, const char *name, struct source **out,
		     struct error *err);
