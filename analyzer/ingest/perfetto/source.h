/* Reads Perfetto's protobuf traces: the kernel's events, and the process tree. */
#pragma once

#include "analyzer/ingest/source.h"
#include "analyzer/ingest/stream.h"

bool perfetto_source_detect(struct slice head);

/* Reads all of `stream`, which it does not keep. */
int perfetto_source_open(struct stream *stream, const char *name, struct source **out,
			 struct error *err);
