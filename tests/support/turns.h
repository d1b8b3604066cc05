/*
 * Ring-buffer pages whose answers are known. Each CPU has an equal share of the threads, which take
 * turns: each runs for 10 us, wakes the next 2 us before the end, and sleeps.
 */
#pragma once

#include "common/tracefile/encoder.h"

#define TURN_FORMATS 2

extern const char *const turn_formats[TURN_FORMATS];

struct turns {
	bool big_endian;
	size_t word, page_size;
	int64_t cpus, threads, switches; /* the last two for each CPU */
};

int64_t turns_per_page(const struct turns *turns);
void turns_add_page(const struct turns *turns, struct encoder *out, int64_t cpu, int64_t page);
