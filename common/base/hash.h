/* 64-bit keys for an idmap, from any bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* FNV-1a, which can go on from an earlier hash. */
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

/* Several times as fast on long texts. */
static inline uint64_t hash_words(const char *data, size_t size)
{
	uint64_t hash = size;

	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		if (size - at >= sizeof(word))
			memcpy(&word, data + at, sizeof(word));
		else
			memcpy(&word, data + at, size - at);
		hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 32;
	}
	return hash;
}
