/* Sets of CPUs, and the kernel's way to write them: "0-3,8". A zeroed set is empty. */
#pragma once

#include <stdint.h>

#include "common/base/buffer.h"

/* The kernel's own largest NR_CPUS. Real CPU numbers are below it. */
#define MAX_CPUS 8192

struct cpulist {
	uint64_t words[MAX_CPUS / 64];
};

/* False for anything but such a list, which may be empty and may end in a newline. */
bool cpulist_parse(struct cpulist *list, const char *text);
void cpulist_format(const struct cpulist *list, struct buffer *out);
unsigned cpulist_count(const struct cpulist *list);

static inline bool cpulist_has(const struct cpulist *list, unsigned cpu)
{
	return cpu < MAX_CPUS && (list->words[cpu / 64] >> cpu % 64 & 1);
}

static inline void cpulist_add(struct cpulist *list, unsigned cpu)
{
	if (cpu < MAX_CPUS)
		list->words[cpu / 64] |= 1ULL << cpu % 64;
}
