/* A perf.data's records in the file's order, with those of `perf record -z` unpacked. */
#pragma once

#include "analyzer/ingest/perf/header.h"
#include "common/base/cleanup.h"

struct perfdata_reader;

/* Borrows `fd`, and moves its position. */
struct perfdata_reader *perfdata_reader_new(int fd, const struct perfdata_header *header);
void perfdata_reader_free(struct perfdata_reader *reader);

/*
 * 1: *out is a record with its header, valid until the next call; tracing data has its bytes after
 * it. 0: no more can be read. Negative: see err.
 */
int perfdata_reader_next(struct perfdata_reader *reader, struct slice *out, struct error *err);
/* Whether the records ended at damage, or in the middle of one. */
bool perfdata_reader_ended_early(const struct perfdata_reader *reader);
double perfdata_reader_progress(const struct perfdata_reader *reader);
