/*
 * A short cut past the decoder for switches, wake-ups and softirqs, which are nearly all of a
 * recording. Their fields have the same sizes in most kernels. That is checked once for each
 * format, and the fields are then read with no test of size or byte order. The events are the same
 * as decoder_decode()'s.
 */
#pragma once

#include "analyzer/ingest/dat/decoder.h"
#include "common/base/cursor.h"

#define COMMON_BYTES 8
#define USUAL_FLAGS_OFFSET 2
#define USUAL_PID_OFFSET 4
#define USUAL_NAME_BYTES 16

#define FLAG_HARDIRQ 0x08
#define FLAG_SOFTIRQ 0x10
#define FLAG_NMI 0x40

static inline enum event_context context_of_flags(uint8_t flags)
{
	if (unlikely(flags & (FLAG_HARDIRQ | FLAG_NMI | FLAG_SOFTIRQ)))
		return flags & (FLAG_HARDIRQ | FLAG_NMI) ? CONTEXT_HARDIRQ : CONTEXT_SOFTIRQ;
	return CONTEXT_TASK;
}

/* Whether the format's records can take the short cut. */
static inline bool usual_record_fits(const struct decoder *decoder,
				     const struct record_format *format)
{
	/* In the order of formats.c. 0 is a field that must be absent. */
	static const uint8_t switch_sizes[FORMAT_MAX_FIELDS] = {
		4, 4, 8, 4, 4, USUAL_NAME_BYTES, USUAL_NAME_BYTES
	};
	static const uint8_t wake_sizes[FORMAT_MAX_FIELDS] = { 4, 4, USUAL_NAME_BYTES };
	static const uint8_t nameless_irq_sizes[FORMAT_MAX_FIELDS] = { 4 };
	const uint8_t *sizes = format->kind == RECORD_SWITCH ? switch_sizes
			       : format->kind == RECORD_WAKE ? wake_sizes
			       : format->kind == RECORD_IRQ  ? nameless_irq_sizes
							     : NULL;
	struct field pid = decoder->formats.common_pid, flags = decoder->formats.common_flags;

	if (decoder->big_endian || !sizes)
		return false;
	for (size_t i = 0; i < FORMAT_MAX_FIELDS; i++)
		if (format->fields[i].size != sizes[i] ||
		    format->fields[i].place != (sizes[i] ? FIELD_FIXED : FIELD_ABSENT))
			return false;
	return pid.offset == USUAL_PID_OFFSET && pid.size == 4 &&
	       flags.offset == USUAL_FLAGS_OFFSET && flags.size == 1;
}

static inline int32_t usual_number(const char *record, const struct field *field)
{
	return (int32_t)load_u32(record + field->offset, false);
}

static inline struct slice usual_name(const char *record, const struct field *field)
{
	return (struct slice){ record + field->offset, USUAL_NAME_BYTES };
}

/* False, with nothing changed, for a record that needs decoder_decode(). */
static inline bool usual_record_decode(const struct decoder *decoder, uint32_t instance,
				       struct slice raw, struct event *event)
{
	if (unlikely(raw.size < COMMON_BYTES))
		return false;

	uint16_t id = load_u16(raw.data, false);

	if (unlikely(id >= decoder->formats.by_id.count))
		return false;

	struct record_format *format = decoder->formats.by_id.items[id];

	if (unlikely(!format || format->usual_instance != instance + 1 ||
		     raw.size < format->min_size))
		return false;

	const struct field *fields = format->fields;

	if (format->kind == RECORD_SWITCH) {
		uint64_t state = load_u64(raw.data + fields[2].offset, false);

		if (unlikely(state >= DECODER_STATES || !decoder->states[state]))
			return false;
		event->sched_switch.prev_state = decoder->states[state];
		event->sched_switch.prev_tid = usual_number(raw.data, &fields[0]);
		event->sched_switch.next_tid = usual_number(raw.data, &fields[1]);
		event->sched_switch.prev_priority = (int16_t)usual_number(raw.data, &fields[3]);
		event->sched_switch.next_priority = (int16_t)usual_number(raw.data, &fields[4]);
		event->sched_switch.prev_name = usual_name(raw.data, &fields[5]);
		event->sched_switch.next_name = usual_name(raw.data, &fields[6]);
	} else if (format->kind == RECORD_IRQ) {
		event->irq.number = usual_number(raw.data, &fields[0]);
		event->irq.name = (struct slice){ "", 0 };
	} else {
		event->wake.tid = usual_number(raw.data, &fields[0]);
		event->wake.cpu = usual_number(raw.data, &fields[1]);
		event->wake.name = usual_name(raw.data, &fields[2]);
	}
	format->count++;
	event->type = format->type;
	event->context = context_of_flags(raw.data[USUAL_FLAGS_OFFSET]);
	event->tid = (int32_t)load_u32(raw.data + USUAL_PID_OFFSET, false);
	event->pid = EVENT_UNKNOWN;
	return true;
}
