/* Reads a file's pages, and has the pool of threads unpack each stream's next batches meanwhile. */
#pragma once

#include "common/tracefile/pages.h"

struct read_ahead;

/* Borrows the file. */
struct read_ahead *read_ahead_new(const struct tracefile *file);
void read_ahead_free(struct read_ahead *ahead);

/*
 * Yields 0 at the end of the stream of that index, and otherwise as page_batch_read() does. *pages
 * lasts until that stream is next read.
 */
int read_ahead_next(struct read_ahead *ahead, size_t index, struct slice *pages, struct error *err);
/* How much of the file has been given out. */
uint64_t read_ahead_bytes(const struct read_ahead *ahead);
