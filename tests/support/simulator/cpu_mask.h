/* Sets of simulated CPUs, small enough to pass by value. */
#pragma once

#include "tests/support/script.h"

#define CPU_MASK_WORDS (SCRIPT_MAX_CPUS / 64)

struct cpu_mask {
	uint64_t words[CPU_MASK_WORDS];
};

static inline bool cpu_mask_has(const struct cpu_mask *mask, int cpu)
{
	return mask->words[cpu / 64] >> cpu % 64 & 1;
}

static inline void cpu_mask_set(struct cpu_mask *mask, int cpu, bool is_member)
{
	mask->words[cpu / 64] &= ~(1ULL << cpu % 64);
	mask->words[cpu / 64] |= (uint64_t)is_member << cpu % 64;
}

static inline struct cpu_mask cpu_mask_and(struct cpu_mask a, struct cpu_mask b)
{
	for (int i = 0; i < CPU_MASK_WORDS; i++)
		a.words[i] &= b.words[i];
	return a;
}

static inline struct cpu_mask cpu_mask_or(struct cpu_mask a, struct cpu_mask b)
{
	for (int i = 0; i < CPU_MASK_WORDS; i++)
		a.words[i] |= b.words[i];
	return a;
}

/* The lowest CPU, or -1 for an empty set. */
static inline int cpu_mask_first(struct cpu_mask mask)
{
	for (int i = 0; i < CPU_MASK_WORDS; i++)
		if (mask.words[i])
			return i * 64 + __builtin_ctzll(mask.words[i]);
	return -1;
}
