/*
 * Percentiles of durations, within 1%, in bounded memory: 2 bytes for each of the first few
 * thousand values, and 30 KB at most. A zeroed histogram is empty.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct histogram {
	int64_t count, sum, min, max; /* exact */
	uint16_t *codes;	      /* the values, rounded, while they are few */
	uint64_t *buckets;	      /* then their counts */
	uint32_t capacity;
	bool is_sorted;
};

/* Leaves it empty; AUTO(histogram) calls it. */
void histogram_cleanup(struct histogram *histogram);
/* `value` is not negative. */
void histogram_add(struct histogram *histogram, int64_t value);
void histogram_merge(struct histogram *into, const struct histogram *from);
/* How many values are at most `limit`, to within 1% of that. */
int64_t histogram_count_up_to(const struct histogram *histogram, int64_t limit);
/* For `percent` from 0 to 100, interpolated between ranks as SQL's percentile() is. 0 if empty. */
int64_t histogram_percentile(struct histogram *histogram, double percent);
