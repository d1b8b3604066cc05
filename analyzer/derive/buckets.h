/* Equal stretches that tile a time. The last may be shorter. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/base/compiler.h"

/* How many the table activity_bucket has at most. */
#define ACTIVITY_BUCKETS 200

struct buckets {
	int64_t start_ts, end_ts, width;
	size_t count;
};

/* At most `most` of them, of a round width: 1, 2 or 5 times a power of ten. */
struct buckets buckets_round(int64_t start_ts, int64_t end_ts, size_t most);
/* At most `most` of them, and as near to that as can be. */
struct buckets buckets_even(int64_t start_ts, int64_t end_ts, size_t most);

static inline int64_t buckets_start(const struct buckets *buckets, size_t index)
{
	return index < buckets->count ? buckets->start_ts + (int64_t)index * buckets->width
				      : buckets->end_ts;
}

static inline int64_t buckets_length(const struct buckets *buckets, size_t index)
{
	return buckets_start(buckets, index + 1) - buckets_start(buckets, index);
}

/* Adds to sums[i] how much of the stretch lies in bucket i. */
void buckets_spread(const struct buckets *buckets, int64_t from_ts, int64_t to_ts, double *sums);
