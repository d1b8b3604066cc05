#include "common/tracefile/encoder.h"

#include <zlib.h>

#define OPTION_HEADER_BYTES 6

void encoder_cleanup(struct encoder *out)
{
	buffer_cleanup(&out->bytes);
}

void store_number(char *at, uint64_t value, size_t size, bool big_endian)
{
	for (size_t i = 0; i < size; i++)
		at[big_endian ? size - 1 - i : i] = (char)(value >> 8 * i);
}

void encoder_number(struct encoder *out, uint64_t value, size_t size)
{
	store_number(buffer_reserve(&out->bytes, size), value, size, out->big_endian);
	buffer_commit(&out->bytes, size);
}

void encoder_bytes(struct encoder *out, struct slice bytes)
{
	buffer_add(&out->bytes, bytes.data, bytes.size);
}

void encoder_string(struct encoder *out, const char *text)
{
	buffer_add(&out->bytes, text, strlen(text) + 1);
}

void encoder_sized(struct encoder *out, struct slice bytes, size_t size)
{
	encoder_number(out, bytes.size, size);
	encoder_bytes(out, bytes);
}

void encoder_section_header(struct encoder *out, uint16_t id, uint16_t flags, uint64_t size)
{
	encoder_number(out, id, 2);
	encoder_number(out, flags, 2);
	encoder_number(out, 0, 4); /* its description: the first of the file's strings */
	encoder_number(out, size, 8);
}

size_t encoder_begin_section(struct encoder *out, uint16_t id, uint16_t flags)
{
	encoder_section_header(out, id, flags, 0);
	return out->bytes.size - SECTION_HEADER_BYTES;
}

void encoder_end_section(struct encoder *out, size_t start)
{
	size_t body = start + SECTION_HEADER_BYTES;

	store_number(out->bytes.data + body - 8, out->bytes.size - body, 8, out->big_endian);
}

size_t encoder_begin_option(struct encoder *out, uint16_t id)
{
	encoder_number(out, id, 2);
	encoder_number(out, 0, 4);
	return out->bytes.size - OPTION_HEADER_BYTES;
}

void encoder_end_option(struct encoder *out, size_t start)
{
	size_t body = start + OPTION_HEADER_BYTES;

	store_number(out->bytes.data + body - 4, out->bytes.size - body, 4, out->big_endian);
}

void encoder_option(struct encoder *out, uint16_t id, uint64_t value, size_t size)
{
	size_t start = encoder_begin_option(out, id);

	encoder_number(out, value, size);
	encoder_end_option(out, start);
}

size_t encoder_begin_record(struct encoder *out, uint16_t id)
{
	size_t start = encoder_begin_section(out, id, 0);

	encoder_number(out, 0, RECORD_CHECKSUM_BYTES);
	return start;
}

void encoder_end_record(struct encoder *out, size_t start)
{
	char *record = out->bytes.data + start;

	encoder_end_section(out, start);
	store_number(record + SECTION_HEADER_BYTES,
		     record_checksum((struct slice){ record, out->bytes.size - start }),
		     RECORD_CHECKSUM_BYTES, out->big_endian);
}

uint32_t record_checksum(struct slice record)
{
	const size_t payload = SECTION_HEADER_BYTES + RECORD_CHECKSUM_BYTES;
	const unsigned char *bytes = (const unsigned char *)record.data;

	return crc32_z(crc32_z(0, bytes, SECTION_HEADER_BYTES), bytes + payload,
		       record.size - payload);
}
