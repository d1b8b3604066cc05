#include "analyzer/export/protobuf.h"

#define MAX_VARINT_BYTES 10

static size_t put_varint(char *at, uint64_t value)
{
	size_t size = 0;

	for (; value >= 0x80; value >>= 7)
		at[size++] = (char)(value | 0x80);
	at[size] = (char)value;
	return size + 1;
}

static void add_varint(struct buffer *out, uint64_t value)
{
	buffer_commit(out, put_varint(buffer_reserve(out, MAX_VARINT_BYTES), value));
}

void protobuf_integer(struct buffer *out, uint32_t field, int64_t value)
{
	add_varint(out, field << 3 | WIRE_VARINT);
	add_varint(out, value);
}

void protobuf_fixed64(struct buffer *out, uint32_t field, uint64_t value)
{
	add_varint(out, field << 3 | WIRE_FIXED64);
	for (int shift = 0; shift < 64; shift += 8)
		buffer_add_char(out, (char)(value >> shift));
}

void protobuf_bytes(struct buffer *out, uint32_t field, struct slice bytes)
{
	add_varint(out, field << 3 | WIRE_LENGTH);
	add_varint(out, bytes.size);
	buffer_add(out, bytes.data, bytes.size);
}

/* Most messages are short, so one byte is left for the length, and more is made if need be. */
size_t protobuf_begin(struct buffer *out, uint32_t field)
{
	add_varint(out, field << 3 | WIRE_LENGTH);
	buffer_add_char(out, 0);
	return out->size;
}

void protobuf_end(struct buffer *out, size_t start)
{
	char length[MAX_VARINT_BYTES];
	size_t body = out->size - start, extra = put_varint(length, body) - 1;

	if (extra) {
		buffer_reserve(out, extra);
		memmove(out->data + start + extra, out->data + start, body);
		buffer_commit(out, extra);
	}
	memcpy(out->data + start - 1, length, extra + 1);
}
