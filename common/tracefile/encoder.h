/* Builds the pieces of a trace.dat in memory, in either byte order. */
#pragma once

#include <stdint.h>

#include "common/base/buffer.h"
#include "common/tracefile/layout.h"

struct encoder {
	struct buffer bytes;
	bool big_endian;
};

/* For AUTO(encoder). */
void encoder_cleanup(struct encoder *out);

/* The low `size` bytes of `value`. */
void store_number(char *at, uint64_t value, size_t size, bool big_endian);
void encoder_number(struct encoder *out, uint64_t value, size_t size);
void encoder_bytes(struct encoder *out, struct slice bytes);
/* Appends the text and its NUL. */
void encoder_string(struct encoder *out, const char *text);
/* The length, in `size` bytes, and then the bytes. */
void encoder_sized(struct encoder *out, struct slice bytes, size_t size);

void encoder_section_header(struct encoder *out, uint16_t id, uint16_t flags, uint64_t size);
/* A begin function yields an offset. Pass it to the matching end, which fills in the size. */
size_t encoder_begin_section(struct encoder *out, uint16_t id, uint16_t flags);
void encoder_end_section(struct encoder *out, size_t start);
size_t encoder_begin_option(struct encoder *out, uint16_t id);
void encoder_end_option(struct encoder *out, size_t start);
size_t encoder_begin_record(struct encoder *out, uint16_t id);
void encoder_end_record(struct encoder *out, size_t start);

/* An option that is one number. */
void encoder_option(struct encoder *out, uint16_t id, uint64_t value, size_t size);

/* The checksum of a whole record: it covers the header, and skips the checksum field. */
uint32_t record_checksum(struct slice record);
