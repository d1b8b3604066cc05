#include "tests/fuzz/wrap.h"

#include <fcntl.h>

#include "common/tracefile/note_queue.h"
#include "common/tracefile/reader.h"
#include "tests/fuzz/harness.h"

struct model_file {
	struct tracefile *file;
	struct buffer probes;
};

static const struct model_file *model_file(void)
{
	static struct model_file model;
	AUTO(note_queue) struct note_queue notes = { 0 };
	const char *path = getenv("FUZZ_RECORDING");
	struct error err;
	struct note note;

	if (model.file)
		return &model;
	REQUIRE(path && tracefile_open(open(path, O_RDONLY), &model.file, &err) == 0 &&
		note_queue_read(&notes, model.file, &err) == 0);
	while (note_queue_next_ts(&notes) == 0) {
		note_queue_take(&notes, &note);
		if (note.kind == NOTE_PROBE)
			note_encode(&note, &model.probes);
	}
	return &model;
}

static void add_pages(struct tracefile_writer *writer, struct slice pages, size_t page_size)
{
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();
	struct error err;
	struct slice chunk;

	for (size_t number = 0; number * page_size < pages.size; number++) {
		AUTO(mem) char *page = mem_new(1, page_size);

		memcpy(page, pages.data + number * page_size,
		       MIN(page_size, pages.size - number * page_size));
		REQUIRE(tracefile_pack(packer, (struct slice){ page, page_size }, &chunk, &err) ==
			0);
		REQUIRE(tracefile_add_chunk(writer, number == 3 ? TRACEFILE_CALLS : TRACEFILE_MAIN,
					    number % 2, chunk, &err) == 0);
	}
}

static void add_samples(struct tracefile_writer *writer, struct slice notes)
{
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();
	struct error err;
	struct slice chunk;

	REQUIRE(tracefile_pack(packer, notes, &chunk, &err) == 0 &&
		tracefile_add_samples(writer, chunk, &err) == 0);
}

void fuzz_wrapped(struct slice pages, struct slice notes)
{
	const struct tracefile *file = model_file()->file;
	const struct tracefile_header header = { file->page_size,
						 2,
						 "mono",
						 slice_of(file->header_page),
						 slice_of(file->header_event),
						 0 };
	AUTO(fd) int spool = fuzz_file(slice_of("")), finished = fuzz_file(slice_of(""));
	AUTO(tracefile_writer) struct tracefile_writer *writer = NULL;
	struct error err;

	REQUIRE(tracefile_writer_new(spool, &header, &writer, &err) == 0);
	ARRAY_EACH(format, file->formats)
		REQUIRE(tracefile_add_format(writer, format->system, slice_of(format->text),
					     &err) == 0);
	REQUIRE(tracefile_add_notes(writer,
				    notes.size ? notes : buffer_slice(&model_file()->probes),
				    &err) == 0);
	if (notes.size)
		add_samples(writer, notes);
	add_pages(writer, pages, file->page_size);
	REQUIRE(tracefile_add_end(writer, &err) == 0 &&
		tracefile_finish(spool, finished, &(struct tracefile_finished){ 0 }, &err) == 0);
	lseek(finished, 0, SEEK_SET);
	fuzz_trace(finished);
}
