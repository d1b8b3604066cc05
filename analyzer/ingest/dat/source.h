/* Reads a trace.dat: percept's recordings, finished or not, and trace-cmd's. */
#pragma once

#include "analyzer/ingest/source.h"

bool dat_source_detect(struct slice head);
/* Borrows `fd`, which must be seekable. */
int dat_source_open(int fd, const char *name, struct source **out, struct error *err);
