/*
 * A value is rounded as a float is: to its top bits and the place of the highest. The first few
 * thousand keep 11 bits each; after that only counts are kept, for buckets of 7 bits.
 */
#include "common/base/histogram.h"

#include <assert.h>
#include <limits.h>
#include <math.h>

#include "common/base/array.h"

#define CODE_BITS 10
#define BUCKET_BITS 6
#define BUCKETS ((64 - BUCKET_BITS) << BUCKET_BITS)
#define MAX_CODES 4096
/* So few, as a short process has, are sorted sooner by insertion. */
#define FEW_CODES 32

static inline uint32_t round_down(uint64_t value, unsigned bits)
{
	unsigned shift = 63 - __builtin_clzll(value | 1ULL << bits) - bits;

	return (shift << bits) + (value >> shift);
}

static int64_t middle_of(uint32_t code, unsigned bits)
{
	unsigned shift = code >> bits ? (code >> bits) - 1 : 0;

	return (int64_t)(((uint64_t)(code - (shift << bits)) << shift) + (1ULL << shift) / 2);
}

void histogram_cleanup(struct histogram *histogram)
{
	free(histogram->codes);
	free(histogram->buckets);
	*histogram = (struct histogram){ 0 };
}

static void add_codes_to_buckets(uint64_t *buckets, const uint16_t *codes, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		buckets[round_down(middle_of(codes[i], CODE_BITS), BUCKET_BITS)]++;
}

static void make_room(struct histogram *histogram, int64_t count)
{
	if (histogram->buckets || count <= histogram->capacity)
		return;
	if (count <= MAX_CODES) {
		histogram->capacity = MIN(count + count / 2 + 8, MAX_CODES);
		histogram->codes =
			mem_resize(histogram->codes, histogram->capacity, sizeof(uint16_t));
		return;
	}
	histogram->buckets = mem_new(BUCKETS, sizeof(uint64_t));
	add_codes_to_buckets(histogram->buckets, histogram->codes, histogram->count);
	free(MOVE(histogram->codes));
}

static inline void add_totals(struct histogram *histogram, int64_t count, int64_t sum, int64_t min,
			      int64_t max)
{
	histogram->min = histogram->count ? MIN(histogram->min, min) : min;
	histogram->max = MAX(histogram->max, max);
	histogram->count += count;
	histogram->sum = (int64_t)((uint64_t)histogram->sum + sum);
	histogram->is_sorted = false;
}

void histogram_add(struct histogram *histogram, int64_t value)
{
	if (!histogram->buckets)
		make_room(histogram, histogram->count + 1);
	assert(histogram->buckets || histogram->codes);
	if (histogram->buckets)
		histogram->buckets[round_down(value, BUCKET_BITS)]++;
	else
		histogram->codes[histogram->count] = round_down(value, CODE_BITS);
	add_totals(histogram, 1, value, value, value);
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
	if (!from->count)
		return;
	make_room(into, into->count + from->count);
	assert(into->buckets || (into->codes && from->codes));
	if (!into->buckets)
		memcpy(into->codes + into->count, from->codes, from->count * sizeof(uint16_t));
	else if (!from->buckets)
		add_codes_to_buckets(into->buckets, from->codes, from->count);
	else
		for (size_t i = 0; i < BUCKETS; i++)
			into->buckets[i] += from->buckets[i];
	add_totals(into, from->count, from->sum, from->min, from->max);
}

int64_t histogram_count_up_to(const struct histogram *histogram, int64_t limit)
{
	int64_t count = 0;

	if (limit >= histogram->max)
		return histogram->count;
	for (uint32_t i = 0; histogram->buckets && middle_of(i, BUCKET_BITS) <= limit; i++)
		count += (int64_t)histogram->buckets[i];
	for (int64_t i = 0; histogram->codes && i < histogram->count; i++)
		count += middle_of(histogram->codes[i], CODE_BITS) <= limit;
	return count;
}

/* One pass of a radix sort, which is ten times as fast as qsort() for these. */
static void sort_by_byte(const uint16_t *codes, int64_t count, unsigned shift, uint16_t *out)
{
	uint16_t starts[UINT8_MAX + 2] = { 0 };

	for (int64_t i = 0; i < count; i++)
		starts[(codes[i] >> shift & UINT8_MAX) + 1]++;
	for (size_t byte = 1; byte <= UINT8_MAX; byte++)
		starts[byte] += starts[byte - 1];
	for (int64_t i = 0; i < count; i++)
		out[starts[codes[i] >> shift & UINT8_MAX]++] = codes[i];
}

static void sort_codes(uint16_t *codes, int64_t count)
{
	if (count > FEW_CODES) {
		uint16_t by_low_byte[MAX_CODES];

		sort_by_byte(codes, count, 0, by_low_byte);
		sort_by_byte(by_low_byte, count, CHAR_BIT, codes);
		return;
	}
	for (int64_t sorted = 1; sorted < count; sorted++) {
		uint16_t code = codes[sorted], *at = codes + sorted;

		for (; at > codes && at[-1] > code; at--)
			*at = at[-1];
		*at = code;
	}
}

static int64_t value_at(const struct histogram *histogram, int64_t rank)
{
	if (rank <= 0 || rank >= histogram->count - 1)
		return rank <= 0 ? histogram->min : histogram->max;

	uint32_t bucket = 0;

	assert(histogram->buckets || histogram->codes);
	for (uint64_t left = rank; histogram->buckets && left >= histogram->buckets[bucket];)
		left -= histogram->buckets[bucket++];

	int64_t value = histogram->buckets ? middle_of(bucket, BUCKET_BITS)
					   : middle_of(histogram->codes[rank], CODE_BITS);

	return MIN(MAX(value, histogram->min), histogram->max);
}

int64_t histogram_percentile(struct histogram *histogram, double percent)
{
	if (!histogram->count)
		return 0;
	if (histogram->codes && !histogram->is_sorted)
		sort_codes(histogram->codes, histogram->count);
	histogram->is_sorted = true;

	double place = percent / 100 * (double)(histogram->count - 1);
	int64_t rank = (int64_t)place;
	int64_t low = value_at(histogram, rank), high = value_at(histogram, rank + 1);

	return low + llround((double)(high - low) * (place - (double)rank));
}
