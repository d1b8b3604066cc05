#include "common/tracefile/note_queue.h"

#include "common/tracefile/input.h"

#define MAX_NOTES_MB 1024
#define LATEST_TS (1LL << 62)

void note_queue_cleanup(struct note_queue *queue)
{
	buffer_cleanup(&queue->bytes);
	free(queue->index.items);
}

static int by_time(const void *left, const void *right)
{
	const struct queued_note *a = left, *b = right;

	return a->ts != b->ts ? COMPARE(a->ts, b->ts) : COMPARE(a->offset, b->offset);
}

static bool index_from(struct note_queue *queue, size_t offset)
{
	struct cursor in = cursor_of(buffer_slice(&queue->bytes), false);
	struct note note;

	cursor_bytes(&in, offset);
	while (note_decode(&in, &note)) {
		*ARRAY_PUSH(queue->index) =
			(struct queued_note){ MIN(MAX(note.ts, 0), LATEST_TS), offset };
		offset = queue->bytes.size - in.left;
	}
	return !in.overrun;
}

static void sort_waiting(struct note_queue *queue)
{
	if (queue->taken < queue->index.count)
		qsort(queue->index.items + queue->taken, queue->index.count - queue->taken,
		      sizeof(*queue->index.items), by_time);
}

/* Keeps only the notes that are still waiting, so that a live queue stays small. */
static void drop_taken(struct note_queue *queue)
{
	struct note_queue rest = { 0 };
	struct note note;

	while (queue->taken < queue->index.count) {
		note_queue_take(queue, &note);
		note_encode(&note, &rest.bytes);
	}
	index_from(&rest, 0);
	note_queue_cleanup(queue);
	*queue = rest;
}

bool note_queue_add(struct note_queue *queue, struct slice notes)
{
	if (queue->taken)
		drop_taken(queue);

	size_t offset = queue->bytes.size;

	buffer_add(&queue->bytes, notes.data, notes.size);

	bool is_whole = index_from(queue, offset);

	sort_waiting(queue);
	return is_whole;
}

int note_queue_read(struct note_queue *queue, const struct tracefile *file, struct error *err)
{
	const uint64_t lead = SECTION_HEADER_BYTES + RECORD_CHECKSUM_BYTES;

	ARRAY_EACH(record, file->notes) {
		struct extent chunk = { record->offset + lead, record->size - lead };
		size_t offset = queue->bytes.size;
		int rc = input_read_chunk(file, chunk, "notes", &queue->bytes, err);

		if (rc < 0)
			return rc;
		if (!index_from(queue, offset))
			return input_damaged(err, "notes");
		if (queue->bytes.size + queue->index.count * sizeof(struct queued_note) >
		    (size_t)MAX_NOTES_MB << 20)
			return input_too_large(err, "more than %d MB of notes", MAX_NOTES_MB);
	}
	sort_waiting(queue);
	return 0;
}

void note_queue_take(struct note_queue *queue, struct note *note)
{
	const struct queued_note *next = &queue->index.items[queue->taken++];
	struct cursor in = cursor_of(buffer_slice(&queue->bytes), false);

	cursor_bytes(&in, next->offset);
	note_decode(&in, note);
	note->ts = next->ts;
}
