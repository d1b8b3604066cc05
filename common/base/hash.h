/* FNV-1a: 64-bit keys for an idmap, from any bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t hash_add(uint64_t hash, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		/* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): it misreads numbers as bytes */
		hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3ULL;
	return hash;
}

static inline uint64_t hash_bytes(const void *data, size_t size)
{
	return hash_add(0xcbf29ce484222325ULL, data, size);
}
