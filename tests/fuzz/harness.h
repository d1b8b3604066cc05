/* What the fuzz targets share. A broken promise aborts, which libFuzzer reports with its input. */
#pragma once

#include <stdint.h>

#include "analyzer/derive/focus.h"
#include "common/base/buffer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
__attribute__((noreturn)) void fuzz_fail(const char *what, const char *file, int line);

/* Takes the first line off `text`, as a string that the caller frees. */
char *fuzz_take_line(struct slice *text);

/* A new file in memory that holds `bytes`. */
int fuzz_file(struct slice bytes);

/* Loads the trace in `fd`, and checks each event against the promises of event.h. */
int fuzz_load(int fd, struct store *store, struct error *err);
/* Sets the focus, fills every derived table and reads the public views. */
int fuzz_query(struct store *store, const struct focus_request *request, struct error *err);

/*
 * Takes a file all the way. It may be refused, with a reason; but once it has been read, nothing
 * may fail.
 */
void fuzz_trace(int fd);

/* A small trace as JSON Lines, with a process tree, marks, calls and a gap. */
extern const char fuzz_story[];
