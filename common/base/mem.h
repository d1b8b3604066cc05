/*
 * Allocation that never returns NULL: without memory the process says so and exits. Sizes that
 * come from a file are bounded before they get here.
 */
#pragma once

#include <stddef.h>

#include "common/base/cleanup.h"
#include "common/base/compiler.h"

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

/* The memory is zeroed. */
NEVER_NULL void *mem_new(size_t count, size_t size);
/* Zeroed, and in cache lines of its own, so that two threads' data suffer no false sharing. */
NEVER_NULL void *mem_new_apart(size_t count, size_t size);
NEVER_NULL void *mem_resize(void *memory, size_t count, size_t size);
/* A copy with a NUL after it. */
NEVER_NULL void *mem_copy(const void *data, size_t size);
NEVER_NULL char *mem_string(const char *text);
NEVER_NULL PRINTF_LIKE(1) char *mem_printf(const char *format, ...);
