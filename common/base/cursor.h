/*
 * Reads numbers and strings from untrusted bytes. A read past the end yields zero or an empty
 * slice and sets `overrun`, which stays set: read a whole structure, then check once.
 */
#pragma once

#include <endian.h>
#include <stdint.h>

#include "common/base/compiler.h"
#include "common/base/slice.h"

struct cursor {
	const char *at;
	size_t left;
	bool big_endian;
	bool overrun;
};

static inline struct cursor cursor_of(struct slice bytes, bool big_endian)
{
	return (struct cursor){ bytes.data ? bytes.data : "", bytes.size, big_endian, false };
}

/* These three are unchecked: the caller knows that the bytes are there. */
static inline uint16_t load_u16(const char *at, bool big_endian)
{
	uint16_t value;

	memcpy(&value, at, sizeof(value));
	return unlikely(big_endian) ? be16toh(value) : le16toh(value);
}

static inline uint32_t load_u32(const char *at, bool big_endian)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return unlikely(big_endian) ? be32toh(value) : le32toh(value);
}

static inline uint64_t load_u64(const char *at, bool big_endian)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return unlikely(big_endian) ? be64toh(value) : le64toh(value);
}

static inline struct slice cursor_bytes(struct cursor *in, uint64_t size)
{
	struct slice bytes = { in->at, size };

	if (unlikely(size > in->left)) {
		in->overrun = true;
		in->left = 0;
		return (struct slice){ "", 0 };
	}
	in->at += size;
	in->left -= size;
	return bytes;
}

static inline struct slice cursor_rest(struct cursor *in)
{
	return cursor_bytes(in, in->left);
}

/* Text that ends in a NUL, which is passed over. */
static inline const char *cursor_string(struct cursor *in)
{
	return cursor_bytes(in, strnlen(in->at, in->left) + 1).data;
}

static inline uint8_t cursor_u8(struct cursor *in)
{
	return cursor_bytes(in, 1).data[0];
}

static inline uint16_t cursor_u16(struct cursor *in)
{
	struct slice bytes = cursor_bytes(in, 2);

	return bytes.size ? load_u16(bytes.data, in->big_endian) : 0;
}

static inline uint32_t cursor_u32(struct cursor *in)
{
	struct slice bytes = cursor_bytes(in, 4);

	return bytes.size ? load_u32(bytes.data, in->big_endian) : 0;
}

static inline uint64_t cursor_u64(struct cursor *in)
{
	struct slice bytes = cursor_bytes(in, 8);

	return bytes.size ? load_u64(bytes.data, in->big_endian) : 0;
}

/* Seven bits in each byte, lowest first; the top bit says that more follow. */
static inline uint64_t cursor_varint(struct cursor *in)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = cursor_u8(in);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return value;
	}
	in->overrun = true;
	return 0;
}
