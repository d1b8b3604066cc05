/* The parts of the export to Perfetto. */
#pragma once

#include "analyzer/export/export.h"
#include "analyzer/export/protobuf.h"
#include "analyzer/export/task_names.h"
#include "analyzer/ingest/perfetto/fields.h"

/* Writes the focus's switches and wake-ups as packets of ftrace events. */
int perfetto_write_schedule(struct store *store, const struct task_names *names, FILE *stream,
			    struct error *err);
