/* Bytes for tests: literals that hold NULs, files in memory, and random data. */
#pragma once

#include <sys/mman.h>

#include "common/base/buffer.h"
#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

#define BYTES(literal) ((struct slice){ literal, sizeof(literal) - 1 })
#define ASSERT_BYTES(actual, expected) CU_ASSERT(same_bytes(actual, expected))
/* Compares a slice with a string, and shows both if they differ. */
#define ASSERT_SLICE(actual, expected) assert_slice(actual, expected, #actual, __FILE__, __LINE__)
#define ASSERT_CONTAINS(text, part) ASSERT_TEXT(strstr(text, part) ? (part) : (text), part)

static inline bool same_bytes(struct slice a, struct slice b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline void assert_slice(struct slice actual, const char *expected, const char *what,
				const char *file, int line)
{
	AUTO(buffer) struct buffer text = { 0 };

	buffer_add(&text, actual.data, actual.size);
	assert_text(buffer_text(&text), expected, what, file, line);
	assert_int((int64_t)actual.size, (int64_t)strlen(expected), "its size", file, line);
}

/* A file that holds `bytes`, positioned at its start. The caller closes it. */
static inline int memory_file(struct slice bytes)
{
	int fd = memfd_create("test", MFD_CLOEXEC);

	CU_ASSERT(fd >= 0 && pwrite(fd, bytes.data, bytes.size, 0) == (ssize_t)bytes.size);
	return fd;
}

static inline void add_file_bytes(struct buffer *out, int fd)
{
	const size_t step = 4096;
	ssize_t got;

	for (off_t at = 0; (got = pread(fd, buffer_reserve(out, step), step, at)) > 0; at += got)
		buffer_commit(out, got);
}

static inline void add_random_bytes(struct buffer *out, uint64_t *seed, size_t size)
{
	while (size--)
		buffer_add_char(out, (char)random_below(seed, 256));
}
