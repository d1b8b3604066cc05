/*
 * Work that takes a set CPU time, however fast the CPU is today. It is a macro so that the time is
 * the calling function's own, and all on one line.
 */
#pragma once

#include <string.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))

/* The function that does half of its work. */
static const char *halved = "";

static inline double thread_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline int is_halved(const char *function)
{
	return strcmp(function, halved) == 0;
}

#define WORK(ms)                                                                                \
	for (double end = thread_ms() + (ms) / (1.0 + is_halved(__func__)); thread_ms() < end;) \
		for (int step = 0; step < 100000; step++)                                       \
	__asm__ volatile("")
