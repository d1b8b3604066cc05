/*
 * A patch is varints: its place in the chunk times two, plus 1 for an insertion; the fields; and
 * the time itself.
 */
#include "analyzer/timeline/fields.h"

#define MAX_PATCH_BYTES 48

void codec_encode_patch(const struct patch *patch, struct buffer *out)
{
	char *start = buffer_reserve(out, MAX_PATCH_BYTES);
	char *at = put_varint(start, patch->position % TIMELINE_CHUNK * 2 + patch->inserts);

	at = put_varint(fields_put_varints(at, fields_of(&patch->change, 0)), patch->change.ts);
	buffer_commit(out, at - start);
}

struct insertion {
	uint32_t place, arrival;
	struct change change;
};

static int by_place(const void *left, const void *right)
{
	const struct insertion *a = left, *b = right;

	if (a->place != b->place)
		return COMPARE(a->place, b->place);
	return a->change.ts != b->change.ts ? COMPARE(a->change.ts, b->change.ts)
					    : COMPARE(a->arrival, b->arrival);
}

bool codec_apply_patches(struct slice bytes, const struct codec_limits *limits, change_list *chunk)
{
	AUTO(array) ARRAY(struct insertion) insertions = { 0 };
	struct cursor in = cursor_of(bytes, false);
	size_t from = chunk->count;

	while (in.left) {
		uint64_t word = cursor_varint(&in), place = word / 2;
		struct fields fields = fields_take_varints(&in);
		struct change change = { .ts = (int64_t)cursor_varint(&in) };

		fields_store(&fields, limits->utid_base, &change);
		if (!fields_are_valid(&fields, limits) || in.overrun || place >= from + word % 2 ||
		    change.ts < limits->start_ts || change.ts > limits->end_ts)
			return false;
		if (word % 2) {
			struct insertion insertion = { place, insertions.count, change };

			*ARRAY_PUSH(insertions) = insertion;
			(void)ARRAY_PUSH(*chunk);
		} else {
			chunk->items[place] = change;
		}
	}
	ARRAY_SORT(insertions, by_place);
	for (size_t left = insertions.count; left--;) {
		const struct insertion *last = &insertions.items[left];
		struct change *place = chunk->items + last->place;

		memmove(place + left + 1, place, (from - last->place) * sizeof(*place));
		place[left] = last->change;
		from = last->place;
	}
	return true;
}
