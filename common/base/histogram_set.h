/*
 * A histogram for each of very many threads, in bounded memory. Values may be added in any order.
 * The histograms are then taken out in the order of their indexes, and are the same as if each had
 * been given its values directly.
 */
#pragma once

#include "common/base/error.h"
#include "common/base/histogram.h"

struct histogram_set;

struct histogram_set *histogram_set_new(size_t count);
void histogram_set_free(struct histogram_set *set);

/* `value` is not negative. */
void histogram_set_add(struct histogram_set *set, size_t index, int64_t value);
/* The caller owns the result. Indexes may be left out, but may not go back. */
struct histogram histogram_set_take(struct histogram_set *set, size_t index);
/* Reports a failure of any histogram_set_take() so far. */
int histogram_set_check(const struct histogram_set *set, struct error *err);
