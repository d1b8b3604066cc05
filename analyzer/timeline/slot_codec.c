/*
 * The last changes are remembered in 128 slots, and a change is:
 *
 *	a byte: the slot's number, if the slot holds it; or 128 plus that, and then its fields, as
 *varints a varint: the time since the change before it, in zigzag
 */
#include "analyzer/timeline/slot_codec.h"

#include "analyzer/timeline/fields.h"

bool slot_codec_decode(struct slice bytes, const struct codec_limits *limits, change_list *out)
{
	struct change slots[SLOT_CODEC_SLOTS];
	bool is_set[SLOT_CODEC_SLOTS] = { false };
	struct cursor in = cursor_of(bytes, false);
	uint64_t ts = 0, span = limits->end_ts - limits->start_ts;

	while (in.left) {
		unsigned first = cursor_u8(&in), slot = first % SLOT_CODEC_SLOTS;

		if (first >= SLOT_CODEC_SLOTS) {
			struct fields fields = fields_take_varints(&in);

			is_set[slot] = fields_are_valid(&fields, limits);
			fields_store(&fields, limits->utid_base, &slots[slot]);
		}
		ts += zigzag_value(cursor_varint(&in));
		if (!is_set[slot] || ts - limits->start_ts > span)
			return false;

		struct change *change = ARRAY_PUSH(*out);

		*change = slots[slot];
		change->ts = (int64_t)ts;
	}
	return !in.overrun;
}
