#include "analyzer/derive/buckets.h"

static struct buckets of_width(int64_t start_ts, int64_t end_ts, int64_t width)
{
	return (struct buckets){ start_ts, end_ts, width, howmany(end_ts - start_ts, width) };
}

struct buckets buckets_round(int64_t start_ts, int64_t end_ts, size_t most)
{
	int64_t least = howmany(end_ts - start_ts, (int64_t)most), power = 1;

	while (power * 5 < least)
		power *= 10;
	return of_width(start_ts, end_ts,
			power * (power >= least	      ? 1
				 : power * 2 >= least ? 2
						      : 5));
}

struct buckets buckets_even(int64_t start_ts, int64_t end_ts, size_t most)
{
	return of_width(start_ts, end_ts, MAX(howmany(end_ts - start_ts, (int64_t)most), 1));
}

void buckets_spread(const struct buckets *buckets, int64_t from_ts, int64_t to_ts, double *sums)
{
	from_ts = MAX(from_ts, buckets->start_ts);
	to_ts = MIN(to_ts, buckets->end_ts);
	for (size_t index = (from_ts - buckets->start_ts) / buckets->width; from_ts < to_ts;
	     index++) {
		int64_t edge = MIN(to_ts, buckets_start(buckets, index + 1));

		sums[index] += (double)(edge - from_ts);
		from_ts = edge;
	}
}
