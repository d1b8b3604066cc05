/* Seeded random numbers (splitmix64), the same on every machine. */
#pragma once

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15ULL;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
	z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
	return z ^ z >> 31;
}

/* From `low` to `high`, both included. */
static inline int64_t random_between(uint64_t *state, int64_t low, int64_t high)
{
	return low + (int64_t)(random_next(state) % (uint64_t)(high - low + 1));
}

/* The state of a stream of its own for each name and number. */
static inline uint64_t random_stream(uint64_t seed, const char *name, uint64_t number)
{
	for (; *name; name++)
		seed = random_next(&seed) ^ (unsigned char)*name;
	seed = random_next(&seed) ^ number;
	return random_next(&seed);
}
