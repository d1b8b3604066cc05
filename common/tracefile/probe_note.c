#include "common/tracefile/probe_note.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_string(struct buffer *bytes, const char *text)
{
	buffer_add(bytes, text, strlen(text) + 1);
}

/* NULL if no whole string is left. */
static const char *take_string(struct slice *bytes)
{
	const char *text = bytes->data;
	size_t size = slice_until_nul(*bytes).size;

	if (size == bytes->size)
		return NULL;
	*bytes = (struct slice){ text + size + 1, bytes->size - size - 1 };
	return text;
}

struct note probe_note_pack(const struct probe_note *probe, struct buffer *bytes)
{
	struct note note = { NOTE_PROBE, 2, 0, { probe->kind, probe->object }, { 0 } };

	buffer_truncate(bytes, 0);
	switch (probe->kind) {
	case PROBE_NOTE_FUNCTION:
	case PROBE_NOTE_FUNCTION_WITH_SITES:
		note.values[note.value_count++] = probe->function.entry_id;
		note.values[note.value_count++] = probe->function.return_id;
		note.values[note.value_count++] = (int64_t)probe->function.address;
		note.values[note.value_count++] = probe->function.popped;
		add_string(bytes, probe->function.name);
		add_string(bytes, probe->function.signature);
		add_string(bytes, probe->function.where);
		if (!probe->function.allocator)
			break;
		note.values[note.value_count++] = probe->function.min_bytes;
		add_string(bytes, probe->function.allocator);
		break;
	case PROBE_NOTE_SYMBOLS:
		buffer_add(bytes, probe->symbols.data, probe->symbols.size);
		break;
	case PROBE_NOTE_MAPPING:
		note.values[note.value_count++] = probe->mapping.probed_object;
		note.values[note.value_count++] = (int64_t)probe->mapping.probed_bias;
		note.values[note.value_count++] = (int64_t)probe->mapping.bias;
		break;
	case PROBE_NOTE_LIMIT:
		note.values[note.value_count++] = probe->max_calls;
		break;
	}
	note.bytes = buffer_slice(bytes);
	return note;
}

static bool has_value_below(const struct note *note, size_t index, int64_t limit)
{
	return index < note->value_count && note->values[index] >= 0 && note->values[index] < limit;
}

static bool unpack_function(const struct note *note, struct probe_note *out)
{
	struct slice bytes = note->bytes;

	if (!has_value_below(note, 2, UINT16_MAX + 1) ||
	    !has_value_below(note, 3, UINT16_MAX + 1) || !has_value_below(note, 5, UINT8_MAX))
		return false;
	out->function.entry_id = note->values[2];
	out->function.return_id = note->values[3];
	out->function.address = note->values[4];
	out->function.popped = note->values[5];
	out->function.name = take_string(&bytes);
	out->function.signature = take_string(&bytes);
	out->function.where = take_string(&bytes);
	out->function.allocator = take_string(&bytes);
	out->function.min_bytes = has_value_below(note, 6, INT64_MAX) ? note->values[6] : 0;
	return out->function.where != NULL;
}

bool probe_note_unpack(const struct note *note, struct probe_note *out)
{
	if (!has_value_below(note, 0, UINT8_MAX) || !has_value_below(note, 1, PROBE_MAX_OBJECTS))
		return false;
	*out = (struct probe_note){ .kind = note->values[0], .object = note->values[1] };
	switch (out->kind) {
	case PROBE_NOTE_FUNCTION:
	case PROBE_NOTE_FUNCTION_WITH_SITES:
		return unpack_function(note, out);
	case PROBE_NOTE_SYMBOLS:
		out->symbols = note->bytes;
		return true;
	case PROBE_NOTE_MAPPING:
		if (note->value_count < 5 || !has_value_below(note, 2, PROBE_MAX_OBJECTS))
			return false;
		out->mapping.probed_object = note->values[2];
		out->mapping.probed_bias = note->values[3];
		out->mapping.bias = note->values[4];
		return true;
	case PROBE_NOTE_LIMIT:
		out->max_calls = note->values[2];
		return has_value_below(note, 2, INT64_MAX);
	}
	return false;
}

/* A symbol is "ADDRESS SIZE NAME" and a NUL, with the numbers in hexadecimal. */
void probe_symbol_add(struct buffer *symbols, const struct probe_symbol *symbol)
{
	buffer_printf(symbols, "%" PRIx64 " %" PRIx64 " ", symbol->address, symbol->size);
	add_string(symbols, symbol->name);
}

bool probe_symbol_next(struct slice *symbols, struct probe_symbol *out)
{
	const char *text = take_string(symbols);
	char *end;

	if (!text)
		return false;
	out->address = strtoull(text, &end, 16);
	out->size = strtoull(end, &end, 16);
	out->name = end + 1;
	return *end == ' ';
}
