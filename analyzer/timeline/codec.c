/*
 * Changes are packed in blocks. Most repeat an earlier one but for the time, so a block has a table
 * of these *forms*. All of its changes have one length, so the CPU mispredicts no branch on them.
 *
 *	varints: 0; how many changes and forms it has; the first time
 *	a byte for each of a form's six fields, and one for a time: how many bytes it takes
 *	each form: its fields, as in fields.h
 *	each change: its form's number, in one byte or, with over 256 forms, in two; and the time
 *	since the change before it, in zigzag
 *	eight bytes of zeroes
 *
 * Numbers of a fixed length are little-endian.
 */
#include "analyzer/timeline/codec.h"

#include <endian.h>

#include "analyzer/timeline/fields.h"
#include "analyzer/timeline/slot_codec.h"

#define BLOCK_CHANGES TIMELINE_CHUNK
#define SLOT_BITS 14
#define PADDING_BYTES 8
#define MAX_HEAD_BYTES 32
#define MAX_FIELD_BYTES 4

_Static_assert(1 << SLOT_BITS >= 2 * BLOCK_CHANGES, "a search for a form ends soon");
_Static_assert(offsetof(struct change, cpu) - offsetof(struct change, utid) == 8 &&
		       offsetof(struct change, context) - offsetof(struct change, cpu) == 8,
	       "each of the first two words of a key is eight bytes of a change, with no padding");

struct layout {
	size_t count, form_count;
	uint8_t field_bytes[FIELD_COUNT], time_bytes;
};

static inline unsigned number_bytes(const struct layout *layout)
{
	return layout->form_count > UINT8_MAX + 1 ? 2 : 1;
}

/* All of a change but its time, as words that are quick to hash and to compare. */
struct key {
	uint64_t ids, rest, context;
};

static inline struct key key_of(const struct change *change)
{
	struct key key = { .context = change->context };

	memcpy(&key.ids, (const char *)change + offsetof(struct change, utid), sizeof(key.ids));
	memcpy(&key.rest, (const char *)change + offsetof(struct change, cpu), sizeof(key.rest));
	return key;
}

struct packer {
	struct layout layout;
	const struct change *changes;
	uint16_t numbers[BLOCK_CHANGES]; /* of each change's form */
	uint16_t firsts[BLOCK_CHANGES];	 /* the first change of each form */
	uint16_t slots[1 << SLOT_BITS];	 /* a hash table of those, plus 1 */
};

static inline uint16_t find_form(struct packer *packer, size_t index)
{
	struct key key = key_of(&packer->changes[index]);
	size_t at = (key.ids * 0x9e3779b97f4a7c15ULL +
		     (key.rest + key.context) * 0xc2b2ae3d27d4eb4fULL) >>
		    (64 - SLOT_BITS);

	for (; packer->slots[at]; at = (at + 1) % LENGTH_OF(packer->slots)) {
		size_t first = packer->slots[at] - 1;
		struct key known = key_of(&packer->changes[first]);

		if (likely(known.ids == key.ids && known.rest == key.rest &&
			   known.context == key.context))
			return packer->numbers[first];
	}
	packer->slots[at] = index + 1;
	packer->firsts[packer->layout.form_count] = index;
	return packer->layout.form_count++;
}

static uint8_t bytes_of(uint64_t highest)
{
	return highest ? 8 - __builtin_clzll(highest) / 8 : 0;
}

static void plan_block(struct packer *packer, size_t count, uint32_t utid_base)
{
	struct layout *layout = &packer->layout;
	uint64_t steps = 0, unions[FIELD_COUNT] = { 0 };
	int64_t ts = packer->changes->ts;

	*layout = (struct layout){ .count = count };
	memset(packer->slots, 0, sizeof(packer->slots));
	for (size_t i = 0; i < count; ts = packer->changes[i++].ts) {
		steps |= zigzag_of(packer->changes[i].ts - ts);
		packer->numbers[i] = find_form(packer, i);
	}
	for (size_t form = 0; form < layout->form_count; form++) {
		struct fields fields = fields_of(&packer->changes[packer->firsts[form]], utid_base);

		for (size_t i = 0; i < FIELD_COUNT; i++)
			unions[i] |= fields.values[i];
	}
	for (size_t i = 0; i < FIELD_COUNT; i++)
		layout->field_bytes[i] = bytes_of(unions[i]);
	layout->time_bytes = bytes_of(steps);
}

/* It may write up to eight bytes. */
static inline char *put_fixed(char *at, uint64_t value, size_t bytes)
{
	memcpy(at, &(uint64_t){ htole64(value) }, sizeof(value));
	return at + bytes;
}

static char *put_block(char *at, const struct packer *packer, uint32_t utid_base)
{
	const struct layout layout = packer->layout;
	const struct change *changes = packer->changes;
	int64_t ts = changes->ts;

	at = put_varint(put_varint(put_varint(put_varint(at, 0), layout.count), layout.form_count),
			ts);
	at = put_fixed(mempcpy(at, layout.field_bytes, FIELD_COUNT), layout.time_bytes, 1);
	for (size_t form = 0; form < layout.form_count; form++) {
		struct fields fields = fields_of(&changes[packer->firsts[form]], utid_base);

#pragma GCC unroll 6
		for (size_t i = 0; i < FIELD_COUNT; i++)
			at = put_fixed(at, fields.values[i], layout.field_bytes[i]);
	}
	for (size_t i = 0; i < layout.count; ts = changes[i++].ts)
		at = put_fixed(put_fixed(at, packer->numbers[i], number_bytes(&layout)),
			       zigzag_of(changes[i].ts - ts), layout.time_bytes);
	return put_fixed(at, 0, PADDING_BYTES);
}

void codec_encode(const struct change *changes, size_t count, uint32_t utid_base,
		  struct buffer *out)
{
	struct packer packer;

	for (size_t done = 0; done < count; done += packer.layout.count) {
		packer.changes = changes + done;
		plan_block(&packer, MIN(count - done, BLOCK_CHANGES), utid_base);

		char *start = buffer_reserve(
			out, MAX_HEAD_BYTES + PADDING_BYTES +
				     packer.layout.form_count * FIELD_COUNT * MAX_FIELD_BYTES +
				     packer.layout.count * (sizeof(uint16_t) + sizeof(int64_t)));

		buffer_commit(out, put_block(start, &packer, utid_base) - start);
	}
}

static bool take_layout(struct cursor *in, struct layout *layout, uint64_t *ts)
{
	uint64_t zero = cursor_varint(in), count = cursor_varint(in), forms = cursor_varint(in);
	bool is_sound = !zero && forms && forms <= count && count <= BLOCK_CHANGES;

	*layout = (struct layout){ count, forms, .time_bytes = 0 };
	*ts = cursor_varint(in);
	for (size_t i = 0; i < FIELD_COUNT; i++) {
		layout->field_bytes[i] = cursor_u8(in);
		is_sound &= layout->field_bytes[i] <= MAX_FIELD_BYTES;
	}
	layout->time_bytes = cursor_u8(in);
	return is_sound && layout->time_bytes <= sizeof(*ts);
}

static inline uint64_t mask_of(size_t bytes)
{
	return bytes ? UINT64_MAX >> (64 - 8 * bytes) : 0;
}

static bool take_forms(const char *at, const struct layout *layout, struct codec_limits limits,
		       struct change *forms)
{
	uint64_t masks[FIELD_COUNT];
	size_t offsets[FIELD_COUNT + 1] = { 0 };

	for (size_t i = 0; i < FIELD_COUNT; i++) {
		masks[i] = mask_of(layout->field_bytes[i]);
		offsets[i + 1] = offsets[i] + layout->field_bytes[i];
	}
	for (const struct change *end = forms + layout->form_count; forms < end; forms++) {
		struct fields fields;

#pragma GCC unroll 6
		for (size_t i = 0; i < FIELD_COUNT; i++)
			fields.values[i] = load_u64(at + offsets[i], false) & masks[i];
		if (unlikely(!fields_are_valid(&fields, &limits)))
			return false;
		fields_store(&fields, limits.utid_base, forms);
		at += offsets[FIELD_COUNT];
	}
	return true;
}

static bool take_changes(const char *at, struct layout layout, const struct codec_limits *limits,
			 const struct change *forms, uint64_t ts, struct change *change)
{
	const size_t time_offset = number_bytes(&layout), bytes = time_offset + layout.time_bytes;
	const uint64_t number_mask = mask_of(time_offset), time_mask = mask_of(layout.time_bytes);
	const uint64_t start_ts = limits->start_ts, span = limits->end_ts - start_ts;

	for (const struct change *end = change + layout.count; change < end; at += bytes) {
		size_t number = load_u16(at, false) & number_mask;

		ts += zigzag_value(load_u64(at + time_offset, false) & time_mask);
		if (unlikely(number >= layout.form_count) || unlikely(ts - start_ts > span))
			return false;
		*change = forms[number];
		change++->ts = (int64_t)ts;
	}
	return true;
}

static bool take_block(struct cursor *in, const struct codec_limits *limits, change_list *out)
{
	struct change forms[BLOCK_CHANGES];
	struct layout layout;
	size_t form_bytes = 0;
	uint64_t ts;

	if (!take_layout(in, &layout, &ts))
		return false;
	for (size_t i = 0; i < FIELD_COUNT; i++)
		form_bytes += layout.field_bytes[i];

	struct slice table = cursor_bytes(in, layout.form_count * form_bytes);
	struct slice changes = cursor_bytes(
		in, layout.count * (number_bytes(&layout) + layout.time_bytes) + PADDING_BYTES);

	if (in->overrun)
		return false;
	if (out->count + layout.count > out->capacity) {
		out->capacity = 2 * out->count + layout.count;
		out->items = mem_resize(out->items, out->capacity, sizeof(*out->items));
	}
	if (!take_forms(table.data, &layout, *limits, forms) ||
	    !take_changes(changes.data, layout, limits, forms, ts, out->items + out->count))
		return false;
	out->count += layout.count;
	return true;
}

bool codec_decode(struct slice bytes, const struct codec_limits *limits, change_list *out)
{
	struct cursor in = cursor_of(bytes, false);

	if (bytes.size && (uint8_t)*bytes.data >= SLOT_CODEC_SLOTS)
		return slot_codec_decode(bytes, limits, out);
	while (in.left)
		if (!take_block(&in, limits, out))
			return false;
	return true;
}
