/* A change but for its time, as the numbers that are stored. */
#pragma once

#include "analyzer/ingest/event.h"
#include "analyzer/timeline/codec.h"
#include "common/base/cursor.h"

#define FIELD_COUNT 6
/* In a word that is a varint: a context follows it. */
#define HAS_CONTEXT (1U << 15)

/* `cpu` is 1 higher. From its lowest bits, `word` has the state, source, flags and left. */
struct fields {
	union {
		struct {
			uint64_t utid, other, cpu, detail, word, context;
		};
		uint64_t values[FIELD_COUNT];
	};
};

static inline struct fields fields_of(const struct change *change, uint32_t utid_base)
{
	return (struct fields){
		.utid = change->utid ? change->utid - utid_base : 0,
		.other = change->other ? change->other - utid_base : 0,
		.cpu = (uint16_t)(change->cpu + 1),
		.detail = (uint16_t)change->detail,
		.word = change->state | change->source << 4 | change->flags << 7 |
			change->left << 11,
		.context = change->context,
	};
}

static inline bool fields_are_valid(const struct fields *fields, const struct codec_limits *limits)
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

/* It leaves the change's time as it is. */
static inline void fields_store(const struct fields *fields, uint32_t utid_base,
				struct change *change)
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

static inline char *put_varint(char *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	return at;
}

static inline char *fields_put_varints(char *at, struct fields fields)
{
	fields.word |= fields.context ? HAS_CONTEXT : 0;
	for (size_t i = 0; i < FIELD_COUNT - (size_t)!fields.context; i++)
		at = put_varint(at, fields.values[i]);
	return at;
}

static inline struct fields fields_take_varints(struct cursor *in)
{
	struct fields fields = { .context = 0 };

	for (size_t i = 0; i < FIELD_COUNT - (size_t) !(fields.word & HAS_CONTEXT); i++)
		fields.values[i] = cursor_varint(in);
	return fields;
}

static inline uint64_t zigzag_of(int64_t value)
{
	return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

/* As a number to add, modulo 2^64. */
static inline uint64_t zigzag_value(uint64_t zigzag)
{
	return zigzag >> 1 ^ -(zigzag & 1);
}
