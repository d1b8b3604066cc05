/* Reads ftrace text from the kernel, trace-cmd report, Android's systrace and perf script. */
#pragma once

#include "analyzer/ingest/source.h"
#include "analyzer/ingest/stream.h"

/* Takes over `stream`. Reads as far as the first event, and refuses text that has none. */
int text_source_open(struct stream *stream, const char *name, struct source **out,
		     struct error *err);
