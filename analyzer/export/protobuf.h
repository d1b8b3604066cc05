/* The wire format of Protocol Buffers. It is written front to back. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/protobuf_reader.h"

void protobuf_integer(struct buffer *out, uint32_t field, int64_t value);
void protobuf_fixed64(struct buffer *out, uint32_t field, uint64_t value);
/* Also for a message that is already encoded. */
void protobuf_bytes(struct buffer *out, uint32_t field, struct slice bytes);
/* Begins a message within another. Give the result to protobuf_end(). */
size_t protobuf_begin(struct buffer *out, uint32_t field);
void protobuf_end(struct buffer *out, size_t start);
