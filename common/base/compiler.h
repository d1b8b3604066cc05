/* The few macros that C lacks. */
#pragma once

#include <sys/param.h> /* MIN, MAX */

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define UNUSED __attribute__((unused))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
/* For a hot loop: all that it calls is inlined. */
#define FLATTEN __attribute__((flatten))
/* Keeps a hot path and a rare one apart, so that the hot one has the registers to itself. */
#define NOINLINE __attribute__((noinline))
