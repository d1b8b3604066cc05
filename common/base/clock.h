/* The clock of percept's recordings. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "common/base/units.h"

static inline int64_t clock_read_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline int64_t clock_now_ns(void)
{
	return clock_read_ns(CLOCK_MONOTONIC);
}

/* A timeout for poll(), rounded up. */
static inline int clock_ms_until(int64_t ts)
{
	int64_t left_ms = (ts - clock_now_ns() + NS_PER_MS - 1) / NS_PER_MS;

	return left_ms < 0 ? 0 : left_ms > INT32_MAX ? INT32_MAX : (int)left_ms;
}
