#include "common/tracefile/sample_writer.h"

#include "common/base/hash.h"
#include "common/tracefile/writer.h"

/* These bound the definitions that a reader holds, and the samples that one damaged record costs.
 */
#define MAX_DEFINED_BYTES (8 << 20)
#define MAX_RECORDS_PER_FRESH 64

static void forget_definitions(struct sample_writer *writer)
{
	idmap_cleanup(&writer->texts);
	idmap_cleanup(&writer->frames);
	idmap_cleanup(&writer->stacks);
	writer->defined_bytes = 0;
}

void sample_writer_cleanup(struct sample_writer *writer)
{
	forget_definitions(writer);
	buffer_cleanup(&writer->record);
	buffer_cleanup(&writer->scratch);
}

static void add_note(struct sample_writer *writer, const struct note *note)
{
	const struct note head = {
		.kind = NOTE_SAMPLE_HEAD,
		.value_count = HEAD_VALUES,
		.values = { [HEAD_SEQUENCE] = writer->sequence,
			    [HEAD_IS_FRESH] = writer->sequence == writer->fresh_sequence },
	};

	if (!writer->record.size)
		note_encode(&head, &writer->record);
	note_encode(note, &writer->record);
}

static uint32_t define(struct sample_writer *writer, struct idmap *known, const struct note *note)
{
	uint64_t key = hash_add(hash_bytes(note->bytes.data, note->bytes.size), note->values,
				note->value_count * sizeof(*note->values));
	uint32_t number = idmap_get(known, key);
	size_t size = writer->record.size;

	if (number)
		return number;
	add_note(writer, note);
	writer->defined_bytes += writer->record.size - size;
	number = known->count + 1;
	idmap_put(known, key, number);
	return number;
}

static uint32_t define_text(struct sample_writer *writer, const char *text)
{
	if (!text || !*text)
		return 0;
	return define(writer, &writer->texts,
		      &(struct note){ .kind = NOTE_TEXT,
				      .bytes = { text, strnlen(text, SAMPLE_MAX_TEXT_BYTES) } });
}

uint32_t sample_writer_frame(struct sample_writer *writer, const struct sample_frame *frame)
{
	struct note note = { .kind = NOTE_FRAME, .value_count = FRAME_VALUES };

	note.values[FRAME_FUNCTION] = define_text(writer, frame->function);
	note.values[FRAME_MODULE] = define_text(writer, frame->module);
	note.values[FRAME_FILE] = define_text(writer, frame->file);
	note.values[FRAME_LINE] = frame->line;
	note.values[FRAME_IS_INLINED] = frame->is_inlined;
	note.values[FRAME_LATE_NAME] = frame->late_name;
	return define(writer, &writer->frames, &note);
}

static uint32_t define_stack(struct sample_writer *writer, const uint32_t *frames, size_t count)
{
	buffer_truncate(&writer->scratch, 0);
	for (size_t i = 0; i < count; i++)
		note_add_varint(&writer->scratch, frames[i]);
	return define(
		writer, &writer->stacks,
		&(struct note){ .kind = NOTE_STACK, .bytes = buffer_slice(&writer->scratch) });
}

void sample_writer_add(struct sample_writer *writer, const struct sample *sample)
{
	struct note note = { .kind = NOTE_SAMPLE, .value_count = SAMPLE_VALUES, .ts = sample->ts };

	note.values[SAMPLE_TID] = sample->tid;
	note.values[SAMPLE_STACK] =
		define_stack(writer, sample->frames, MIN(sample->count, SAMPLE_MAX_FRAMES));
	note.values[SAMPLE_FLAGS] =
		sample->flags | (sample->count > SAMPLE_MAX_FRAMES ? SAMPLE_IS_CUT : 0);
	note.values[SAMPLE_PERIOD_NS] = sample->period_ns;
	note.values[SAMPLE_CALL] = define_text(writer, sample->call);
	note.values[SAMPLE_OBJECT_KIND] = sample->object_kind;
	note.values[SAMPLE_OBJECT] = define_text(writer, sample->object);
	note.values[SAMPLE_OPERATION] = define_text(writer, sample->operation);
	add_note(writer, &note);
}

void sample_writer_end_record(struct sample_writer *writer, bool wants_fresh)
{
	writer->sequence += writer->record.size > 0;
	buffer_truncate(&writer->record, 0);
	if (!wants_fresh && writer->defined_bytes < MAX_DEFINED_BYTES &&
	    writer->sequence - writer->fresh_sequence < MAX_RECORDS_PER_FRESH)
		return;
	forget_definitions(writer);
	writer->fresh_sequence = writer->sequence;
	writer->generation++;
}
