/* An allocator for heap.c whose functions are all made of its malloc and free. */
#include <errno.h>
#include <stdint.h>
#include <string.h>

#define APART __attribute__((noipa))
#define HEADER 16

static _Alignas(HEADER) char arena[4 << 20];
static size_t used;

static void *label(char *block, size_t size)
{
	((size_t *)block)[-1] = size;
	return block;
}

static size_t product(size_t count, size_t size)
{
	return __builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size;
}

APART void *bump(size_t size)
{
	char *block = arena + used + HEADER;

	if (size > sizeof(arena) / 2)
		return NULL;
	used += (size / HEADER + 2) * HEADER;
	return label(block, size);
}

APART void *malloc(size_t size)
{
	return bump(size);
}

APART void free(void *block)
{
	if (block)
		label(block, 0);
}

APART void *calloc(size_t count, size_t size)
{
	void *block = malloc(product(count, size));

	return block ? memset(block, 0, count * size) : NULL;
}

APART void *realloc(void *old, size_t size)
{
	if (!old)
		return malloc(size);

	size_t had = ((size_t *)old)[-1];
	void *block = size ? malloc(size) : NULL;

	if (block)
		memcpy(block, old, had < size ? had : size);
	if (block || !size)
		free(old);
	return block;
}

APART void *reallocarray(void *old, size_t count, size_t size)
{
	return realloc(old, product(count, size));
}

APART void *memalign(size_t alignment, size_t size)
{
	uintptr_t start = (uintptr_t)malloc(size + alignment);

	return label((char *)(start + alignment - start % alignment), size);
}

void *aligned_alloc(size_t alignment, size_t size) __attribute__((alias("memalign")));

APART void *valloc(size_t size)
{
	return memalign(4096, size);
}

APART int posix_memalign(void **out, size_t alignment, size_t size)
{
	if (alignment % sizeof(void *))
		return EINVAL;
	*out = memalign(alignment, size);
	return 0;
}
