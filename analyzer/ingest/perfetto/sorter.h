/*
 * Puts a trace's events in order. Perfetto writes them a CPU at a time, and one CPU's may come any
 * distance after another's. So all are added before the first is taken. They are sorted in batches
 * of a fixed size, which go to a temporary file, and the batches are then merged.
 */
#pragma once

#include <stdint.h>

#include "common/base/error.h"
#include "common/base/slice.h"

/* Entries go by ts, cpu and form, and then in the order in which they were added. */
struct sorter_entry {
	int64_t ts;
	int16_t cpu;
	uint8_t form;
	struct slice bytes;
};

struct sorter;

#define SORTER_BATCH_BYTES ((size_t)8 << 20)

struct sorter *sorter_new(size_t batch_bytes);
void sorter_free(struct sorter *sorter);

/* Copies the entry's bytes. It cannot follow sorter_next(). */
void sorter_add(struct sorter *sorter, const struct sorter_entry *entry);
/* 1: *out is valid until the next call. 0: no more. Negative: see err. */
int sorter_next(struct sorter *sorter, struct sorter_entry *out, struct error *err);
/* The share of the entries that has been taken. */
double sorter_progress(const struct sorter *sorter);
