/* Reads what `perf record` and `perf sched record` write, to a file or to a pipe. */
#pragma once

#include "analyzer/ingest/source.h"

bool perfdata_source_detect(struct slice head);
/* Borrows `fd`, which must be a file. */
int perfdata_source_open(int fd, const char *name, struct source **out, struct error *err);
