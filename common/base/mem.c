#include "common/base/mem.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* Two lines, as CPUs fetch them in pairs. */
#define CACHE_LINE_BYTES 128
/* A block this large shares few lines anyway, and calloc() can leave its pages untouched. */
#define LARGE_BYTES (1 << 20)
#define HUGE_PAGE_BYTES ((size_t)2 << 20)

static void *checked(void *memory)
{
	if (!memory) {
		fputs("percept: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return memory;
}

/* A table with an item for each of very many threads is read at random, and would miss the TLB. */
static void *with_huge_pages(char *memory, size_t bytes)
{
	size_t skipped = -(uintptr_t)memory % HUGE_PAGE_BYTES;

	if (bytes >= 2 * HUGE_PAGE_BYTES)
		madvise(memory + skipped, (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
			MADV_HUGEPAGE);
	return memory;
}

void *mem_new(size_t count, size_t size)
{
	return with_huge_pages(checked(calloc(MAX(count, 1), MAX(size, 1))), count * size);
}

void *mem_new_apart(size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes >= LARGE_BYTES)
		return mem_new(count, size);
	bytes += CACHE_LINE_BYTES - bytes % CACHE_LINE_BYTES;
	return memset(checked(aligned_alloc(CACHE_LINE_BYTES, bytes)), 0, bytes);
}

void *mem_resize(void *memory, size_t count, size_t size)
{
	return checked(reallocarray(memory, MAX(count, 1), MAX(size, 1)));
}

void *mem_copy(const void *data, size_t size)
{
	char *copy = checked(malloc(size + 1));

	if (size)
		memcpy(copy, data, size);
	copy[size] = '\0';
	return copy;
}

char *mem_string(const char *text)
{
	return mem_copy(text, strlen(text));
}

char *mem_printf(const char *format, ...)
{
	char *text;
	va_list args;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return checked(text);
}
