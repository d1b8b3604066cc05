#include "analyzer/ingest/dat/sample_reader.h"

#include "common/tracefile/input.h"

/* A writer begins afresh long before it has defined this much. */
#define MAX_DEFINED_BYTES (256 << 20)
#define LATEST_TS (1LL << 62)

void sample_reader_cleanup(struct sample_reader *reader)
{
	buffer_cleanup(&reader->record);
	buffer_cleanup(&reader->bytes);
	free(reader->texts.items);
	free(reader->stacks.items);
	free(reader->frames.items);
	buffer_cleanup(&reader->late_bytes);
	free(reader->late_names.items);
	idmap_cleanup(&reader->late_name_index);
	free(reader->event_frames.items);
}

static struct stored_bytes store(struct buffer *buffer, struct slice bytes)
{
	buffer_add(buffer, bytes.data, bytes.size);
	return (struct stored_bytes){ buffer->size - bytes.size, bytes.size };
}

static struct slice stored(const struct buffer *buffer, struct stored_bytes place)
{
	return (struct slice){ buffer_text(buffer) + place.offset, place.size };
}

static struct slice as_text(struct slice bytes)
{
	return (struct slice){ bytes.data, MIN(bytes.size, SAMPLE_MAX_TEXT_BYTES) };
}

void sample_reader_add_late_name(struct sample_reader *reader, const struct note *note)
{
	if (note->values[0] <= 0)
		return;
	*ARRAY_PUSH(reader->late_names) = store(&reader->late_bytes, as_text(note->bytes));
	idmap_put(&reader->late_name_index, note->values[0], reader->late_names.count);
	reader->numbering++;
}

static void begin_record(struct sample_reader *reader, const struct note *head)
{
	if (head->values[HEAD_IS_FRESH] == 1) {
		buffer_truncate(&reader->bytes, 0);
		reader->texts.count = reader->stacks.count = reader->frames.count = 0;
		reader->numbering++;
		reader->is_in_step = reader->has_begun = true;
	} else if ((uint64_t)head->values[HEAD_SEQUENCE] != (uint64_t)reader->sequence + 1) {
		reader->is_in_step = false;
	}
	reader->sequence = head->values[HEAD_SEQUENCE];
}

static void define(struct sample_reader *reader, const struct note *note)
{
	if (note->kind == NOTE_TEXT)
		*ARRAY_PUSH(reader->texts) = store(&reader->bytes, as_text(note->bytes));
	else if (note->kind == NOTE_STACK)
		*ARRAY_PUSH(reader->stacks) = store(&reader->bytes, note->bytes);
	else if (note->kind == NOTE_FRAME)
		memcpy(ARRAY_PUSH(reader->frames), note->values, sizeof(struct stored_frame));

	size_t places = reader->texts.count + reader->stacks.count;

	reader->is_in_step = reader->bytes.size + places * sizeof(struct stored_bytes) +
				     reader->frames.count * sizeof(struct stored_frame) <
			     MAX_DEFINED_BYTES;
}

static bool find_in_record(struct sample_reader *reader)
{
	struct cursor in = cursor_of(buffer_slice(&reader->record), false);
	struct note *note = &reader->next;

	cursor_bytes(&in, reader->record_offset);
	while (!reader->has_next && note_decode(&in, note)) {
		if (note->kind == NOTE_SAMPLE_HEAD)
			begin_record(reader, note);
		else if (!reader->is_in_step)
			reader->skipped += reader->has_begun && note->kind == NOTE_SAMPLE;
		else if (note->kind == NOTE_SAMPLE)
			reader->has_next = true;
		else
			define(reader, note);
	}
	reader->is_in_step &= !in.overrun;
	reader->record_offset = reader->record.size - in.left;
	return reader->has_next;
}

int sample_reader_peek(struct sample_reader *reader, int64_t *ts, struct error *err)
{
	const uint64_t lead = SECTION_HEADER_BYTES + RECORD_CHECKSUM_BYTES;

	*ts = INT64_MAX;
	while (!find_in_record(reader)) {
		if (!reader->file || reader->next_record == reader->file->samples.count)
			return 0;

		struct extent record = reader->file->samples.items[reader->next_record++];

		buffer_truncate(&reader->record, 0);
		reader->record_offset = 0;

		int rc = input_read_chunk(
			reader->file, (struct extent){ record.offset + lead, record.size - lead },
			"samples", &reader->record, err);

		/* The next record's number shows that one is missing. */
		if (rc < 0 && rc != -EBADMSG && rc != -ENODATA)
			return rc;
	}
	*ts = MIN(MAX(reader->next.ts, 0), LATEST_TS);
	return 0;
}

static struct slice text_of(const struct sample_reader *reader, int64_t number)
{
	if (number < 1 || (uint64_t)number > reader->texts.count)
		return slice_of("");
	return stored(&reader->bytes, reader->texts.items[number - 1]);
}

static struct event_frame frame_of(const struct sample_reader *reader, uint32_t number)
{
	const int64_t *values = reader->frames.items[number - 1].values;
	uint32_t late = idmap_get(&reader->late_name_index, values[FRAME_LATE_NAME]);
	int64_t line = values[FRAME_LINE];

	return (struct event_frame){
		.function = late ? stored(&reader->late_bytes, reader->late_names.items[late - 1])
				 : text_of(reader, values[FRAME_FUNCTION]),
		.module = text_of(reader, values[FRAME_MODULE]),
		.file = text_of(reader, values[FRAME_FILE]),
		.line = line > 0 && line <= INT32_MAX ? (int32_t)line : 0,
		.is_inlined = values[FRAME_IS_INLINED] == 1,
		.number = number,
	};
}

static bool expand_stack(struct sample_reader *reader, int64_t stack)
{
	reader->event_frames.count = 0;
	if (stack < 1 || (uint64_t)stack > reader->stacks.count)
		return false;

	struct cursor in =
		cursor_of(stored(&reader->bytes, reader->stacks.items[stack - 1]), false);

	while (in.left) {
		uint64_t frame = cursor_varint(&in);

		if (!frame || frame > reader->frames.count ||
		    reader->event_frames.count == SAMPLE_MAX_FRAMES)
			return false;
		*ARRAY_PUSH(reader->event_frames) = frame_of(reader, frame);
	}
	return true;
}

static enum wait_object_kind object_kind_of(int64_t stored_kind)
{
	static const enum wait_object_kind kinds[] = {
		[SAMPLE_ON_FUTEX] = OBJECT_FUTEX, [SAMPLE_ON_FILE] = OBJECT_FILE,
		[SAMPLE_ON_PIPE] = OBJECT_PIPE,	  [SAMPLE_ON_SOCKET] = OBJECT_SOCKET,
		[SAMPLE_ON_CHILD] = OBJECT_CHILD,
	};

	return (uint64_t)stored_kind < LENGTH_OF(kinds) ? kinds[stored_kind] : OBJECT_NONE;
}

bool sample_reader_take(struct sample_reader *reader, struct event *event)
{
	const int64_t *values = reader->next.values;
	int64_t flags = values[SAMPLE_FLAGS];

	reader->has_next = false;
	if (values[SAMPLE_TID] <= 0 || values[SAMPLE_TID] > INT32_MAX || flags < 0 ||
	    !expand_stack(reader, values[SAMPLE_STACK])) {
		reader->skipped++;
		return false;
	}
	*event = (struct event){ .type = EVENT_SAMPLE,
				 .cpu = EVENT_NO_CPU,
				 .tid = (int32_t)values[SAMPLE_TID],
				 .pid = EVENT_UNKNOWN };
	event->sample = (struct event_sample){
		.frames = reader->event_frames.items,
		.count = reader->event_frames.count,
		.numbering = reader->numbering,
		.stack_number = values[SAMPLE_STACK],
		.is_cut = flags & SAMPLE_IS_CUT,
		.is_blocked = flags & SAMPLE_IS_BLOCKED,
		.in_kernel = flags & SAMPLE_IN_KERNEL,
		.is_pausing = flags & SAMPLE_IS_PAUSING,
		.period_ns = MIN(MAX(values[SAMPLE_PERIOD_NS], 0), INT32_MAX),
		.call = text_of(reader, values[SAMPLE_CALL]),
		.object_kind = object_kind_of(values[SAMPLE_OBJECT_KIND]),
		.object = text_of(reader, values[SAMPLE_OBJECT]),
		.operation = text_of(reader, values[SAMPLE_OPERATION]),
	};
	return true;
}
