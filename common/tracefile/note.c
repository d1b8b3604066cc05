/* A note is a run of varints: kind, ts, count of values, the values, size; and then its bytes. */
#include "common/tracefile/note.h"

#include "common/base/cursor.h"
#include "common/tracefile/writer.h"

void note_add_varint(struct buffer *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		buffer_add_char(out, (char)(value | 0x80));
	buffer_add_char(out, (char)value);
}

/* Zigzag: the sign goes in the lowest bit, so that -1 takes one byte. */
static void add_signed(struct buffer *out, int64_t value)
{
	note_add_varint(out, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

static int64_t read_signed(struct cursor *in)
{
	uint64_t value = cursor_varint(in);

	return (int64_t)(value >> 1 ^ (value & 1 ? UINT64_MAX : 0));
}

void note_encode(const struct note *note, struct buffer *out)
{
	unsigned count = MIN(note->value_count, NOTE_MAX_VALUES);

	note_add_varint(out, note->kind);
	add_signed(out, note->ts);
	note_add_varint(out, count);
	for (unsigned i = 0; i < count; i++)
		add_signed(out, note->values[i]);
	note_add_varint(out, note->bytes.size);
	buffer_add(out, note->bytes.data, note->bytes.size);
}

bool note_decode(struct cursor *in, struct note *note)
{
	if (!in->left)
		return false;

	uint64_t kind = cursor_varint(in);

	note->kind = MIN(kind, UINT16_MAX);
	note->ts = read_signed(in);

	uint64_t count = cursor_varint(in);

	note->value_count = MIN(count, NOTE_MAX_VALUES);
	for (unsigned i = 0; i < NOTE_MAX_VALUES; i++)
		note->values[i] = i < count ? read_signed(in) : NOTE_UNKNOWN;
	/* A later release may write more values than this one knows. */
	for (; count > NOTE_MAX_VALUES && !in->overrun; count--)
		cursor_varint(in);
	note->bytes = cursor_bytes(in, cursor_varint(in));
	return !in->overrun;
}
