#include "analyzer/ingest/dat/decoder.h"

#include <sched.h>
#include <stdio.h>

#include "analyzer/ingest/dat/usual_record.h"
#include "analyzer/ingest/span.h"
#include "common/base/cursor.h"

#define MINOR_BITS 20

/* A record that is long enough for its format's fields. */
struct record {
	struct slice bytes;
	const struct field *fields;
	bool big_endian;
};

static inline int64_t read_number(const char *record, struct field field, bool big_endian,
				  int64_t absent)
{
	const char *at = record + field.offset;

	if (field.size == 4)
		return (int32_t)load_u32(at, big_endian);
	if (field.size == 8)
		return (int64_t)load_u64(at, big_endian);
	if (field.size == 2)
		return (int16_t)load_u16(at, big_endian);
	return field.size == 1 ? (uint8_t)*at : absent;
}

static inline int64_t number_or(const struct record *record, unsigned index, int64_t absent)
{
	return read_number(record->bytes.data, record->fields[index], record->big_endian, absent);
}

static inline int32_t number(const struct record *record, unsigned index)
{
	return (int32_t)number_or(record, index, EVENT_UNKNOWN);
}

static struct slice variable_bytes(const struct record *record, struct field field)
{
	if (field.place == FIELD_ABSENT)
		return slice_of("");

	size_t offset = field.offset, size = record->bytes.size - offset;

	if (field.place != FIELD_TAIL) {
		uint32_t word = load_u32(record->bytes.data + offset, record->big_endian);

		offset = (word & 0xffff) + (field.place == FIELD_RELATIVE ? offset + 4 : 0);
		size = word >> 16;
	}
	if (offset + size > record->bytes.size)
		return slice_of("");
	return (struct slice){ record->bytes.data + offset, size };
}

static inline struct slice bytes(const struct record *record, unsigned index)
{
	struct field field = record->fields[index];

	if (unlikely(field.place != FIELD_FIXED))
		return variable_bytes(record, field);
	return (struct slice){ record->bytes.data + field.offset, field.size };
}

static struct slice text(const struct record *record, unsigned index)
{
	return slice_until_nul(bytes(record, index));
}

/* Spells the state as the file's format would. A bit above every letter is preemption. */
static bool state_code(const struct formats *formats, uint32_t value, uint32_t *code)
{
	char letters[34] = "R";
	size_t size = 1, named = LENGTH_OF(formats->state_letters);

	while (named && !formats->state_letters[named - 1])
		named--;
	if (!named)
		return state_parse((struct slice){ letters, sprintf(letters, "%u", value) }, false,
				   code);
	for (size_t bit = 0; bit < named; bit++)
		if ((value >> bit & 1) && formats->state_letters[bit])
			letters[size++] = formats->state_letters[bit];
	if ((uint64_t)value >> named)
		letters[size++] = '+';
	return state_parse((struct slice){ letters, size }, false, code);
}

static enum task_state decode_state(struct decoder *decoder, uint64_t value, struct event *event)
{
	if (value >= DECODER_STATES)
		return TASK_NOT_KNOWN;
	if (!decoder->state_codes[value]) {
		uint32_t code;

		if (!state_code(&decoder->formats, value, &code))
			return TASK_NOT_KNOWN;
		decoder->state_codes[value] = code + 1;
	}

	uint32_t code = decoder->state_codes[value] - 1;

	event->sched_switch.prev_name = slice_until_nul(event->sched_switch.prev_name);
	if (!decoder->trusts_states) {
		state_observe(&decoder->evidence, code, event);
		return state_decode(&decoder->evidence, code, event);
	}
	return decoder->states[value] = state_decode(&decoder->evidence, code, event);
}

static inline void decode_switch(struct decoder *decoder, const struct record *record,
				 struct event *event)
{
	uint64_t state = number_or(record, 2, -1);

	event->sched_switch.prev_tid = number(record, 0);
	event->sched_switch.next_tid = number(record, 1);
	event->sched_switch.prev_priority = (int16_t)number_or(record, 3, EVENT_NO_PRIORITY);
	event->sched_switch.next_priority = (int16_t)number_or(record, 4, EVENT_NO_PRIORITY);
	event->sched_switch.prev_name = bytes(record, 5);
	event->sched_switch.next_name = bytes(record, 6);
	event->sched_switch.prev_state = state < DECODER_STATES && decoder->states[state]
						 ? decoder->states[state]
						 : decode_state(decoder, state, event);
}

static void decode_stack(struct decoder *decoder, const struct record *record, struct event *event)
{
	struct cursor in = cursor_of(bytes(record, 0), record->big_endian);
	int64_t depth = number_or(record, 1, DECODER_MAX_FRAMES);
	size_t count = 0;

	if (!decoder->has_read_symbols && decoder->file) {
		struct error ignored; /* without symbols, sites are unknown */

		tracefile_read_text(decoder->file, TRACEFILE_KALLSYMS, &decoder->kallsyms.text,
				    &ignored);
		kallsyms_index(&decoder->kallsyms);
		decoder->has_read_symbols = true;
	}
	for (; depth > 0 && count < DECODER_MAX_FRAMES && in.left >= decoder->word_size; depth--) {
		uint64_t address = decoder->word_size == 8 ? cursor_u64(&in) : cursor_u32(&in);
		/* A return address may lie just past the function that made the call. */
		struct slice name = kallsyms_find(&decoder->kallsyms, address - 1);

		if (name.size)
			decoder->frames[count++] = name;
	}
	event->stack.functions = decoder->frames;
	event->stack.count = count;
}

static void decode_print(struct decoder *decoder, struct slice line, struct event *event)
{
	struct marker marker;
	enum marker_line kind = marker_read(&decoder->markers, event->tid, line, &marker);

	if (kind == MARKER_LINE_FOREIGN) {
		span_or_mark(line, event);
	} else if (kind != MARKER_LINE_WHOLE) {
		decoder->broken_marks += kind == MARKER_LINE_BROKEN;
		event->type = EVENT_OTHER;
	} else if (marker.kind == MARKER_USER) {
		event->mark.tid = marker.tid ? marker.tid : event->tid;
		event->mark.text = marker.text;
		event->mark.data = marker.data;
	} else if (marker.kind == MARKER_START || marker.kind == MARKER_STOP) {
		event->type = marker.kind == MARKER_START ? EVENT_START : EVENT_STOP;
	} else {
		event->type = EVENT_SCOPE;
		event->scope.pid = event->tid;
		event->scope.role = marker.kind == MARKER_COMMAND ? SCOPE_COMMAND : SCOPE_SELF;
	}
}

static void decode_block(const struct record *record, struct event *event)
{
	uint32_t device = number(record, 0);

	event->block.major = device >> MINOR_BITS;
	event->block.minor = device & ((1U << MINOR_BITS) - 1);
	event->block.sector = number_or(record, 1, 0);
	event->block.sectors = number(record, 2);
	event->block.operation = text(record, 3);
	event->block.error = (int32_t)number_or(record, 4, number_or(record, 5, 0));
}

static void decode_lifecycle(enum record_kind kind, const struct record *record,
			     struct event *event)
{
	switch (kind) {
	case RECORD_NEW_TASK:
		event->fork.parent_tid = event->tid;
		event->fork.child_tid = number(record, 0);
		event->fork.is_thread = (number(record, 1) & CLONE_THREAD) != 0;
		event->fork.name = text(record, 2);
		break;
	case RECORD_FORK:
		event->fork.parent_tid = number(record, 0);
		event->fork.child_tid = number(record, 1);
		event->fork.is_thread = EVENT_UNKNOWN;
		event->fork.name = text(record, 2);
		break;
	case RECORD_EXEC:
		event->exec.tid = number(record, 0);
		event->exec.old_tid = (int32_t)number_or(record, 1, event->exec.tid);
		event->exec.path = text(record, 2);
		break;
	case RECORD_NAMED:
		event->named.name = text(record, 0);
		event->named.tid = (int32_t)number_or(record, 1, event->tid);
		break;
	case RECORD_EXIT_GROUP:
	case RECORD_EXIT_THREAD:
		event->exit_call.code = number(record, 0);
		event->exit_call.whole_process = kind == RECORD_EXIT_GROUP;
		break;
	case RECORD_SIGNAL_SENT:
		event->signal.number = number(record, 0);
		event->signal.tid = number(record, 1);
		event->signal.effective = signal_was_delivered(number_or(record, 2, 0));
		break;
	case RECORD_SIGNAL_TAKEN:
		event->signal.number = number(record, 0);
		event->signal.tid = event->tid;
		event->signal.effective = number_or(record, 1, 0) == 0;
		break;
	default:
		break;
	}
}

static void decode_rare(struct decoder *decoder, enum record_kind kind, const struct record *record,
			struct event *event)
{
	switch (kind) {
	case RECORD_MIGRATE:
		event->migrate.tid = number(record, 0);
		event->migrate.from_cpu = number(record, 1);
		event->migrate.to_cpu = number(record, 2);
		break;
	case RECORD_IRQ:
		event->irq.number = number(record, 0);
		event->irq.name = text(record, 1);
		break;
	case RECORD_TIMER:
		event_set_timer(event, number_or(record, 0, 0), number_or(record, 1, 0),
				number_or(record, 2, 0));
		break;
	case RECORD_BLOCK:
		decode_block(record, event);
		break;
	case RECORD_CPU_IDLE:
		event->cpu_state.value = MAX(number(record, 0), -1);
		event->cpu_state.cpu = number(record, 1);
		break;
	case RECORD_HOTPLUG:
		event_set_hotplug_step(event, number(record, 0), number(record, 1));
		break;
	case RECORD_CGROUP:
		event->cgroup.tid = number(record, 0);
		event->cgroup.is_move = true;
		event->cgroup.path = slice_until_nul(text(record, 1));
		break;
	case RECORD_STACK:
		decode_stack(decoder, record, event);
		break;
	case RECORD_PRINT:
		decode_print(decoder, text(record, 0), event);
		break;
	default:
		decode_lifecycle(kind, record, event);
	}
}

static inline void decode_common(const struct decoder *decoder, struct slice record,
				 struct event *event)
{
	struct field pid = decoder->formats.common_pid, flags = decoder->formats.common_flags;

	if (pid.offset + pid.size <= record.size)
		event->tid =
			(int32_t)read_number(record.data, pid, decoder->big_endian, EVENT_UNKNOWN);
	if (flags.size == 1 && flags.offset < record.size)
		event->context = context_of_flags(record.data[flags.offset]);
}

/* Two instances that record one event would give each occurrence twice. */
static bool is_duplicate(const struct decoder *decoder, struct record_format *format,
			 uint32_t instance)
{
	if (!format->instance) {
		format->instance = instance + 1;
		if (usual_record_fits(decoder, format))
			format->usual_instance = instance + 1;
	}
	return format->instance != instance + 1 && format->kind != RECORD_PRINT &&
	       format->kind != RECORD_STACK;
}

void decoder_decode(struct decoder *decoder, uint32_t instance, struct slice raw,
		    struct event *event)
{
	event->type = EVENT_OTHER;
	event->context = CONTEXT_UNKNOWN;
	event->tid = event->pid = EVENT_UNKNOWN;
	if (unlikely(raw.size < COMMON_BYTES)) {
		decoder->damaged++;
		return;
	}

	uint16_t id = load_u16(raw.data, decoder->big_endian);
	struct record_format *format =
		id < decoder->formats.by_id.count ? decoder->formats.by_id.items[id] : NULL;

	if (unlikely(!format || raw.size < format->min_size)) {
		++*(format ? &decoder->damaged : &decoder->unknown);
		return;
	}
	if (unlikely(format->instance != instance + 1) && is_duplicate(decoder, format, instance)) {
		decoder->duplicates++;
		return;
	}

	struct record record = { raw, format->fields, decoder->big_endian };

	format->count++;
	event->type = format->type;
	decode_common(decoder, raw, event);
	if (format->kind == RECORD_SWITCH) {
		decode_switch(decoder, &record, event);
	} else if (format->kind == RECORD_WAKE) {
		event->wake.tid = number(&record, 0);
		event->wake.cpu = number(&record, 1);
		event->wake.name = bytes(&record, 2);
		if (unlikely(!number_or(&record, 3, 1)))
			event->type = EVENT_OTHER;
	} else if (format->kind == RECORD_THIEF) {
		thief_event_fill(format->thief, event);
	} else if (format->kind != RECORD_OTHER) {
		decode_rare(decoder, format->kind, &record, event);
	} else if (decoder->calls && call_decoder_decode(decoder->calls, id, raw, event) < 0) {
		decoder->damaged++;
	}
}

static int find_call_field(void *context, uint16_t id, const char *name)
{
	struct field field = formats_find_field(context, id, name);

	return field.place == FIELD_ABSENT ? -1 : field.offset;
}

void decoder_add_probe(struct decoder *decoder, const struct note *note)
{
	if (!decoder->calls)
		decoder->calls = call_decoder_new(find_call_field, &decoder->formats);
	decoder->damaged += !call_decoder_add_note(decoder->calls, note);
}

void decoder_cleanup(struct decoder *decoder)
{
	formats_cleanup(&decoder->formats);
	call_decoder_free(decoder->calls);
	marker_reader_cleanup(&decoder->markers);
	kallsyms_cleanup(&decoder->kallsyms);
}
