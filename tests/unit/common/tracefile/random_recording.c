#include "tests/unit/common/tracefile/random_recording.h"

#include "common/base/cursor.h"
#include "common/tracefile/note_queue.h"
#include "tests/support/page_reader.h"

#define PAGE_BYTES 512
#define CPUS 5
/* So few that many notes have the same time. */
#define NOTE_TIMES 4

static void fill(struct written_piece *written, uint64_t *seed, size_t number)
{
	static const char *const systems[] = { "ftrace", "sched", "irq" };
	struct buffer *plain = &written->plain;
	struct piece *piece = &written->piece;

	piece->kind =
		random_below(seed, 2) ? PIECE_PAGES : random_below(seed, PIECE_CHECKPOINT + 1);
	piece->instance = random_below(seed, 4) ? TRACEFILE_MAIN : TRACEFILE_CALLS;
	piece->cpu = random_below(seed, CPUS);
	piece->ts = 1000 + (int64_t)number;
	if (piece->kind == PIECE_PAGES) {
		add_random_bytes(plain, seed, PAGE_BYTES * (1 + random_below(seed, 2)));
	} else if (piece->kind == PIECE_NOTES) {
		for (size_t left = 1 + random_below(seed, 3); left--;)
			note_encode(&(struct note){ NOTE_ARGV,
						    2,
						    (int64_t)random_below(seed, NOTE_TIMES),
						    { (int64_t)number, (int64_t)left },
						    BYTES("cc\0-c") },
				    plain);
	} else if (piece->kind == PIECE_FORMAT) {
		buffer_printf(plain, "%s%cname: event%zu\n", systems[random_below(seed, 3)], 0,
			      number);
	} else {
		buffer_printf(plain, "%zu name\n", number);
	}
	piece->bytes = buffer_slice(plain);
}

struct random_recording random_recording_write(uint64_t seed, size_t pieces)
{
	const struct tracefile_header header = {
		PAGE_BYTES, CPUS, "mono", slice_of("page layout"), slice_of("event layout"), 0
	};
	struct random_recording recording = { .has_end = random_below(&seed, 2) };
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();
	AUTO(tracefile_writer) struct tracefile_writer *writer = NULL;
	AUTO(fd) int fd = memory_file(slice_of(""));
	struct error err;

	CU_ASSERT_FATAL(tracefile_writer_new(fd, &header, &writer, &err) == 0);
	recording.head_size = tracefile_writer_size(writer);
	for (size_t i = 0; i < pieces; i++) {
		struct written_piece *written = ARRAY_PUSH(recording.written);

		fill(written, &seed, i);

		struct piece piece = written->piece;

		if (piece.kind == PIECE_PAGES)
			ASSERT_INT(tracefile_pack(packer, piece.bytes, &piece.bytes, &err), 0);
		ASSERT_INT(piece_write(&piece, writer, &err), 0);
		written->end = tracefile_writer_size(writer);
	}
	if (recording.has_end)
		ASSERT_INT(tracefile_add_end(writer, &err), 0);
	add_file_bytes(&recording.spool, fd);
	ASSERT_INT(recording.spool.size, tracefile_writer_size(writer));
	return recording;
}

void random_recording_cleanup(struct random_recording *recording)
{
	ARRAY_EACH(written, recording->written)
		buffer_cleanup(&written->plain);
	free(recording->written.items);
	buffer_cleanup(&recording->spool);
}

uint64_t random_recording_whole_size(const struct random_recording *recording, uint64_t size)
{
	uint64_t whole = recording->head_size;

	ARRAY_EACH(written, recording->written)
		if (written->end <= size)
			whole = written->end;
	return size == recording->spool.size ? size : whole;
}

typedef ARRAY(struct piece) piece_list;

static void expect_formats(const piece_list *pieces, const struct tracefile *file)
{
	size_t count = 0;

	ARRAY_EACH(piece, *pieces) {
		if (piece->kind != PIECE_FORMAT)
			continue;

		const char *system = piece->bytes.data, *text = system + strlen(system) + 1;
		size_t found = 0;

		ARRAY_EACH(format, file->formats)
			found += strcmp(format->system, system) == 0 &&
				 strcmp(format->text, text) == 0;
		ASSERT_INT(found, 1);
		count++;
	}
	ASSERT_INT(file->formats.count, count);
}

static void add_pages(struct buffer *out, const struct tracefile *file,
		      const struct tracefile_stream *stream)
{
	AUTO(page_reader)
	struct page_reader reader = { .finder = { .file = file, .stream = stream } };
	struct error err;
	int rc;

	while ((rc = page_reader_next(&reader, &err)) > 0)
		buffer_add(out, reader.pages.data, reader.pages.size);
	ASSERT_INT(rc, 0);
}

static void expect_pages(const piece_list *pieces, const struct tracefile *file, uint32_t instance,
			 uint32_t cpu)
{
	AUTO(buffer) struct buffer expected = { 0 }, actual = { 0 };

	/* A page with no events, whose length word has the kernel's flag for missed ones. */
	const unsigned long missed = 1UL << 31;
	char loss[PAGE_BYTES] = { 0 };
	bool follows_damage = false;

	memcpy(loss + 8, &missed, sizeof(missed));
	ARRAY_EACH(piece, *pieces) {
		follows_damage |= !piece->bytes.data;
		if (piece->kind != PIECE_PAGES || piece->instance != instance || piece->cpu != cpu)
			continue;
		buffer_add(&expected, loss, follows_damage ? sizeof(loss) : 0);
		buffer_add(&expected, piece->bytes.data, piece->bytes.size);
		follows_damage = false;
	}
	buffer_add(&expected, loss, follows_damage && expected.size ? sizeof(loss) : 0);
	ARRAY_EACH(stream, file->streams)
		if (stream->instance == instance && stream->cpu == cpu)
			add_pages(&actual, file, stream);
	ASSERT_BYTES(buffer_slice(&actual), buffer_slice(&expected));
}

static void expect_text(const piece_list *pieces, const struct tracefile *file,
			enum piece_kind piece_kind, enum tracefile_text kind)
{
	AUTO(buffer) struct buffer expected = { 0 }, actual = { 0 };
	struct error err;

	ARRAY_EACH(piece, *pieces)
		if (piece->kind == piece_kind)
			buffer_add(&expected, piece->bytes.data, piece->bytes.size);
	ASSERT_INT(tracefile_read_text(file, kind, &actual, &err), 0);
	ASSERT_TEXT(buffer_text(&actual), buffer_text(&expected));
}

/* Notes come back by time, and in the order of writing within one time. */
static void expect_notes(const piece_list *pieces, const struct tracefile *file)
{
	AUTO(buffer) struct buffer expected = { 0 }, actual = { 0 };
	AUTO(note_queue) struct note_queue queue = { 0 };
	struct error err;
	struct note note;

	for (int64_t ts = 0; ts < NOTE_TIMES; ts++) {
		ARRAY_EACH(piece, *pieces) {
			struct cursor in = cursor_of(piece->bytes, false);

			while (piece->kind == PIECE_NOTES && note_decode(&in, &note))
				if (note.ts == ts)
					note_encode(&note, &expected);
		}
	}
	ASSERT_INT(note_queue_read(&queue, file, &err), 0);
	while (note_queue_next_ts(&queue) != INT64_MAX) {
		note_queue_take(&queue, &note);
		if (note.kind == NOTE_ARGV)
			note_encode(&note, &actual);
	}
	ASSERT_BYTES(buffer_slice(&actual), buffer_slice(&expected));
}

void random_recording_expect(const struct random_recording *recording, uint64_t size, int fd)
{
	AUTO(tracefile) struct tracefile *file = NULL;
	AUTO(array) piece_list pieces = { 0 };
	int64_t checkpoint = 0;
	struct error err;

	if (tracefile_open(fd, &file, &err) < 0) {
		ASSERT_TEXT(err.text, "");
		return;
	}
	ARRAY_EACH(written, recording->written) {
		if (written->end > size)
			break;
		/* A checkpoint with no bytes stands for damage. */
		*ARRAY_PUSH(pieces) = written->is_damaged
					      ? (struct piece){ .kind = PIECE_CHECKPOINT }
					      : written->piece;
		if (written->piece.kind == PIECE_CHECKPOINT && !written->is_damaged)
			checkpoint = written->piece.ts;
	}
	ASSERT_INT(file->page_size, PAGE_BYTES);
	ASSERT_INT(file->cpu_count, CPUS);
	ASSERT_TEXT(file->clock, "mono");
	ASSERT_TEXT(file->header_page, "page layout");
	ASSERT_TEXT(file->header_event, "event layout");
	CU_ASSERT_FALSE(file->lacks_records);
	ASSERT_INT(file->has_end, recording->has_end && size == recording->spool.size);
	if (!file->has_end)
		ASSERT_INT(file->checkpoint, checkpoint);
	expect_formats(&pieces, file);
	expect_notes(&pieces, file);
	expect_text(&pieces, file, PIECE_KALLSYMS, TRACEFILE_KALLSYMS);
	/* A finished file has these for trace-cmd alone, and percept's reader skips them. */
	if (file->is_spool)
		expect_text(&pieces, file, PIECE_CMDLINES, TRACEFILE_CMDLINES);
	for (uint32_t cpu = 0; cpu < CPUS; cpu++) {
		expect_pages(&pieces, file, TRACEFILE_MAIN, cpu);
		expect_pages(&pieces, file, TRACEFILE_CALLS, cpu);
	}
}
