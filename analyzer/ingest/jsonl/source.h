/* Reads percept's JSON Lines: one event on each line. The first bad line ends it, with an error. */
#pragma once

#include "analyzer/ingest/source.h"
#include "analyzer/ingest/stream.h"

/* The longest command line, in hexadecimal, fits. */
#define JSONL_MAX_LINE_BYTES (16 << 20)

/* Whether a file that starts with `head` is JSON of any kind. */
bool jsonl_source_detect(struct slice head);

/* Takes over `stream`. Reads the first event, so that other JSON is refused here. */
int jsonl_source_open(struct stream *stream, const char *name, struct source **out,
		      struct error *err);
