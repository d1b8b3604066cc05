#include "common/base/protobuf_reader.h"

#include "common/base/cursor.h"

static bool advance(struct slice *bytes, const struct cursor *in)
{
	if (!in->overrun)
		*bytes = (struct slice){ in->at, in->left };
	return !in->overrun;
}

bool protobuf_take_varint(struct slice *in, uint64_t *out)
{
	struct cursor cursor = cursor_of(*in, false);

	*out = cursor_varint(&cursor);
	return advance(in, &cursor);
}

bool protobuf_next(struct slice *message, struct protobuf_field *out)
{
	struct cursor in = cursor_of(*message, false);
	uint64_t tag = cursor_varint(&in);

	if (tag > UINT32_MAX || tag >> 3 == 0)
		return false;
	*out = (struct protobuf_field){ .number = tag >> 3 };
	switch (tag & 7) {
	case WIRE_VARINT:
		out->integer = cursor_varint(&in);
		break;
	case WIRE_FIXED64:
		out->integer = cursor_u64(&in);
		break;
	case WIRE_LENGTH:
		out->bytes = cursor_bytes(&in, cursor_varint(&in));
		break;
	case WIRE_FIXED32:
		out->integer = cursor_u32(&in);
		break;
	default:
		return false;
	}
	return advance(message, &in);
}

struct protobuf_field protobuf_find(struct slice message, uint32_t number)
{
	struct protobuf_field field;

	while (protobuf_next(&message, &field))
		if (field.number == number)
			return field;
	return (struct protobuf_field){ 0 };
}

bool protobuf_index(struct slice message, struct protobuf_field *fields, size_t count)
{
	struct protobuf_field field;

	for (size_t i = 0; i < count; i++)
		fields[i] = (struct protobuf_field){ 0 };
	while (protobuf_next(&message, &field))
		if (field.number < count)
			fields[field.number] = field;
	return !message.size;
}
