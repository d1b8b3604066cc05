/* Reads the wire format of Protocol Buffers from untrusted bytes. */
#pragma once

#include <stdint.h>

#include "common/base/slice.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_LENGTH = 2,
	WIRE_FIXED32 = 5,
};

struct protobuf_field {
	uint32_t number;
	uint64_t integer;   /* a varint, or the bits of a fixed-size number */
	struct slice bytes; /* .data is NULL for a number */
};

/* Takes a varint off `in`, which may be a packed list. False at its end, or if it is cut short. */
bool protobuf_take_varint(struct slice *in, uint64_t *out);

/*
 * Takes the next field off `message`. False at its end, and at a field that is damaged: that one is
 * not taken, so a message is sound if nothing is left of it.
 */
bool protobuf_next(struct slice *message, struct protobuf_field *out);
/* The first field with that number, or a zeroed one. */
struct protobuf_field protobuf_find(struct slice message, uint32_t number);

/*
 * Sets fields[N] to the last field numbered N, or zeroes it, for each N below `count`. False if the
 * message is damaged.
 */
bool protobuf_index(struct slice message, struct protobuf_field *fields, size_t count);
