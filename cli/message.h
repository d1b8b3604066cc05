/* Messages for the user. They go to stderr, escaped, as they may quote untrusted text. */
#pragma once

#include "common/base/error.h"

/* "percept: TEXT" */
PRINTF_LIKE(1) void message_print(const char *format, ...);
/* The error, then its remedy on a line of its own. */
void message_error(const struct error *err);
