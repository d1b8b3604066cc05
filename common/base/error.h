/*
 * An error says what failed, on what, and the remedy. It travels up as a negative errno with its
 * text in a struct error, and main() prints it once, escaped for the terminal.
 */
#pragma once

#include <errno.h>
#include <stdbool.h>

#include "common/base/compiler.h"

struct error {
	char text[1024];
	char remedy[1024];
	bool misuse; /* the command line is at fault: exit status 2 */
};

PRINTF_LIKE(3) void error_describe(struct error *err, bool misuse, const char *format, ...);
PRINTF_LIKE(2) void error_prefix(struct error *err, const char *format, ...);
PRINTF_LIKE(2) void error_advise(struct error *err, const char *format, ...);
PRINTF_LIKE(2) int error_describe_errno(struct error *err, const char *format, ...);

/* These are macros so that the compiler and the linter see that their value is negative. */

/* Starts an error. Yields `code`. */
#define error_set(err, code, ...) (error_describe(err, false, __VA_ARGS__), (code))
/* Starts an error about the command line. Yields -EINVAL. */
#define error_misuse(err, ...) (error_describe(err, true, __VA_ARGS__), -EINVAL)
/* Starts an error "TEXT: strerror(errno)". Yields -errno. */
#define error_errno(err, ...) error_negative(error_describe_errno(err, __VA_ARGS__))
/* Puts "TEXT: " before an error. Yields `code`. */
#define error_wrap(err, code, ...) (error_prefix(err, __VA_ARGS__), (code))
/* Sets the line that tells the user what to do. Yields `code`. */
#define error_remedy(err, code, ...) (error_advise(err, __VA_ARGS__), (code))

/* Whether a write failed for want of room: on the disk, in a quota, or under `ulimit -f`. */
static inline bool error_is_disk_full(int code)
{
	return code == -ENOSPC || code == -EDQUOT || code == -EFBIG;
}

static inline int error_negative(int code)
{
	return code < 0 ? code : -EIO;
}
