/*
 * Most changes repeat an earlier one but for the time. So the last changes are remembered in 128
 * slots, and a change is:
 *
 *	the slot's number, if the slot holds it; or 128 plus that, and then its fields
 *	the time since the change before it, in zigzag
 *
 * The fields are utid, other, cpu + 1, detail, a word of state, source, flags and left, and then
 * the context if that word has HAS_CONTEXT. All but the first byte are varints. Database format 1
 * is the same, with no contexts.
 *
 * A patch is its place in the chunk times two, plus 1 for an insertion; the fields; and the time
 * itself.
 */
#include "analyzer/timeline/codec.h"

#include "analyzer/ingest/event.h"
#include "common/base/cursor.h"

#define SLOTS 128
#define HASH_BITS 12
#define MAX_CHANGE_BYTES 40
/* A slot, and seven varints of three bytes. */
#define MAX_USUAL_BYTES 22
#define HAS_CONTEXT (1U << 15)

/* All of a change but its time, as words that are quick to hash and to compare. */
struct key {
	uint64_t ids, rest, context;
};

_Static_assert(offsetof(struct change, cpu) - offsetof(struct change, utid) == 8 &&
		       offsetof(struct change, context) - offsetof(struct change, cpu) == 8,
	       "each of the first two words of a key is eight bytes of a change, with no padding");

static inline struct key key_of(const struct change *change)
{
	struct key key = { .context = change->context };

	memcpy(&key.ids, (const char *)change + offsetof(struct change, utid), sizeof(key.ids));
	memcpy(&key.rest, (const char *)change + offsetof(struct change, cpu), sizeof(key.rest));
	return key;
}

static inline bool keys_are_equal(const struct key *a, const struct key *b)
{
	return a->ids == b->ids && a->rest == b->rest && a->context == b->context;
}

/*
 * Which slots hold what. A hash finds a key's slot, and a new key takes the oldest. So two frequent
 * keys do not evict each other, as they would if the hash chose the slot itself.
 */
struct dictionary {
	struct key keys[SLOTS];
	uint8_t slots[1 << HASH_BITS];
	unsigned added;
};

static inline size_t hash_of(struct key key)
{
	return (key.ids * 0x9e3779b97f4a7c15ULL +
		(key.rest + key.context) * 0xc2b2ae3d27d4eb4fULL) >>
	       (64 - HASH_BITS);
}

static inline char *put_varint(char *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	return at;
}

static char *put_fields(char *at, const struct change *change, uint32_t utid_base)
{
	at = put_varint(at, change->utid ? change->utid - utid_base : 0);
	at = put_varint(at, change->other ? change->other - utid_base : 0);
	at = put_varint(at, change->cpu + 1);
	at = put_varint(at, (uint16_t)change->detail);
	at = put_varint(at, change->state | change->source << 4 | change->flags << 7 |
				    change->left << 11 | (change->context ? HAS_CONTEXT : 0));
	return change->context ? put_varint(at, change->context) : at;
}

void codec_encode(const struct change *changes, size_t count, uint32_t utid_base,
		  struct buffer *out)
{
	struct dictionary dictionary = { .added = 0 };
	char *start = buffer_reserve(out, count * MAX_CHANGE_BYTES), *at = start;
	int64_t ts = 0;

	memset(dictionary.keys, 0xff, sizeof(dictionary.keys));
	for (const struct change *change = changes; change < changes + count; change++) {
		struct key key = key_of(change);
		uint8_t *slot = &dictionary.slots[hash_of(key)];
		int64_t delta = change->ts - ts;

		if (keys_are_equal(&dictionary.keys[*slot], &key)) {
			*at++ = (char)*slot;
		} else {
			*slot = dictionary.added++ % SLOTS;
			dictionary.keys[*slot] = key;
			*at++ = (char)(SLOTS + *slot);
			at = put_fields(at, change, utid_base);
		}
		at = put_varint(at, (uint64_t)delta << 1 ^ (delta < 0 ? UINT64_MAX : 0));
		ts = change->ts;
	}
	buffer_commit(out, at - start);
}

struct fields {
	uint64_t utid, other, cpu, detail, word, context;
};

static inline struct fields take_fields(struct cursor *in)
{
	struct fields fields;

	fields.utid = cursor_varint(in);
	fields.other = cursor_varint(in);
	fields.cpu = cursor_varint(in);
	fields.detail = cursor_varint(in);
	fields.word = cursor_varint(in);
	fields.context = fields.word & HAS_CONTEXT ? cursor_varint(in) : 0;
	return fields;
}

static inline bool are_valid(const struct fields *fields, const struct codec_limits *limits)
{
	uint64_t utids = limits->utid_limit - limits->utid_base;
	unsigned state = fields->word & 15;

	if (fields->utid >= utids || fields->other >= utids || fields->cpu > limits->cpu_limit ||
	    state >= STATE_COUNT || (fields->word >> 4 & 7) >= WAKE_SOURCE_COUNT ||
	    (fields->word >> 11 & 15) > TASK_DEAD || fields->context > UINT32_MAX)
		return false;
	if (!fields->utid)
		return fields->cpu && (state == STATE_NONE || state >= STATE_CPU_KNOWN);
	return state < STATE_CPU_KNOWN &&
	       (fields->cpu || (state != STATE_RUNNING && state != STATE_MOVED));
}

/* One by one: a whole change that is copied just after its fields were stored stalls the CPU. */
static inline void set_fields(struct change *change, const struct fields *fields,
			      uint32_t utid_base)
{
	change->utid = fields->utid ? fields->utid + utid_base : 0;
	change->other = fields->other ? fields->other + utid_base : 0;
	change->cpu = (int16_t)(fields->cpu - 1);
	change->detail = (int16_t)fields->detail;
	change->state = fields->word & 15;
	change->source = fields->word >> 4 & 7;
	change->flags = fields->word >> 7 & 15;
	change->left = fields->word >> 11 & 15;
	change->context = fields->context;
}

/* The last change that each slot was given. */
struct slots {
	struct change changes[SLOTS];
	bool is_set[SLOTS];
};

/*
 * A varint of up to three bytes; a longer one sets a bit in *excess. It branches on the length, so
 * that the CPU can go on to the next before it has this one.
 */
static inline uint32_t take_short(const uint8_t **place, uint32_t *excess)
{
	const uint8_t *at = *place;
	uint32_t value = at[0];

	if (value < 0x80) {
		*place += 1;
		return value;
	}
	value += (at[1] << 7) - 0x80;
	if (at[1] < 0x80) {
		*place += 2;
		return value;
	}
	*excess |= at[2] & 0x80;
	*place += 3;
	return value + (at[2] << 14) - (0x80 << 7);
}

/*
 * Takes changes for as long as they move on in time and have only short varints, as nearly all do.
 * Returns the end of those that it wrote. Their times only grow, so the caller need check only the
 * last against the limits.
 */
static FLATTEN struct change *take_usual(struct cursor *in, struct slots *slots,
					 const struct codec_limits *limits, uint64_t *last_ts,
					 struct change *change)
{
	if (in->left < MAX_USUAL_BYTES)
		return change;

	const uint8_t *at = (const uint8_t *)in->at, *last = at + in->left - MAX_USUAL_BYTES;
	uint64_t ts = *last_ts;
	const struct codec_limits own = *limits;

	while (at <= last) {
		const uint8_t *next = at + 1;
		uint32_t excess = 0;

		if (*at < SLOTS) {
			uint32_t zigzag = take_short(&next, &excess);

			if (unlikely(excess || (zigzag & 1) || !slots->is_set[*at]))
				break;
			*change = slots->changes[*at];
			ts += zigzag >> 1;
		} else {
			unsigned slot = *at - SLOTS;
			struct fields fields;

			fields.utid = take_short(&next, &excess);
			fields.other = take_short(&next, &excess);
			fields.cpu = take_short(&next, &excess);
			fields.detail = take_short(&next, &excess);
			fields.word = take_short(&next, &excess);
			fields.context = fields.word & HAS_CONTEXT ? take_short(&next, &excess) : 0;

			uint32_t zigzag = take_short(&next, &excess);

			if (unlikely(excess | (zigzag & 1) || !are_valid(&fields, &own)))
				break;
			slots->is_set[slot] = true;
			set_fields(&slots->changes[slot], &fields, own.utid_base);
			set_fields(change, &fields, own.utid_base);
			ts += zigzag >> 1;
		}
		change++->ts = (int64_t)ts;
		at = next;
	}
	cursor_bytes(in, (const char *)at - in->at);
	*last_ts = ts;
	return change;
}

bool codec_decode(struct slice bytes, const struct codec_limits *limits, change_list *out)
{
	struct slots slots;
	struct cursor in = cursor_of(bytes, false);
	uint64_t ts = 0, span = limits->end_ts - limits->start_ts;
	size_t room = out->count + bytes.size / 2 + 1;

	if (room > out->capacity) {
		out->items = mem_resize(out->items, room, sizeof(*out->items));
		out->capacity = room;
	}
	memset(slots.is_set, 0, sizeof(slots.is_set));

	struct change *change = out->items + out->count;

	while (in.left) {
		unsigned first = cursor_u8(&in), slot = first % SLOTS;

		if (first >= SLOTS) {
			struct fields fields = take_fields(&in);

			slots.is_set[slot] = are_valid(&fields, limits);
			set_fields(&slots.changes[slot], &fields, limits->utid_base);
			set_fields(change, &fields, limits->utid_base);
		} else {
			*change = slots.changes[slot];
		}

		uint64_t zigzag = cursor_varint(&in);

		ts += zigzag >> 1 ^ -(zigzag & 1);
		if (unlikely(!slots.is_set[slot] || ts - limits->start_ts > span))
			return false;
		change->ts = (int64_t)ts;
		change++;
		change = take_usual(&in, &slots, limits, &ts, change);
		if (unlikely(ts - limits->start_ts > span))
			return false;
	}
	out->count = change - out->items;
	return !in.overrun;
}

void codec_encode_patch(const struct patch *patch, struct buffer *out)
{
	char *start = buffer_reserve(out, MAX_CHANGE_BYTES);
	char *at = put_varint(start, patch->position % TIMELINE_CHUNK * 2 + patch->inserts);

	at = put_varint(put_fields(at, &patch->change, 0), patch->change.ts);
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
		struct fields fields = take_fields(&in);
		struct change change = { .ts = (int64_t)cursor_varint(&in) };

		set_fields(&change, &fields, limits->utid_base);
		if (!are_valid(&fields, limits) || in.overrun || place >= from + word % 2 ||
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
