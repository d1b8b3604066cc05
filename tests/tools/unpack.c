/* unpack pages|notes|samples RECORDING: prints those parts of it as they are before compression. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>

#include "common/tracefile/input.h"
#include "common/tracefile/note_queue.h"
#include "tests/support/page_reader.h"

static int print_samples(const struct tracefile *file)
{
	const uint64_t lead = SECTION_HEADER_BYTES + RECORD_CHECKSUM_BYTES;
	AUTO(buffer) struct buffer notes = { 0 };
	struct error error;

	ARRAY_EACH(record, file->samples)
		if (input_read_chunk(file,
				     (struct extent){ record->offset + lead, record->size - lead },
				     "samples", &notes, &error) < 0)
			errx(1, "%s", error.text);
	return fwrite(buffer_text(&notes), notes.size, 1, stdout) != 1;
}

int main(int argc, char **argv)
{
	AUTO(tracefile) struct tracefile *file = NULL;
	AUTO(note_queue) struct note_queue notes = { 0 };
	struct error error = { .text = "usage: unpack pages|notes|samples RECORDING" };

	if (argc != 3 || tracefile_open(open(argv[2], O_RDONLY), &file, &error) < 0 ||
	    note_queue_read(&notes, file, &error) < 0)
		errx(1, "%s", error.text);
	if (strcmp(argv[1], "notes") == 0)
		return fwrite(notes.bytes.data, notes.bytes.size, 1, stdout) != 1;
	if (strcmp(argv[1], "samples") == 0)
		return print_samples(file);
	ARRAY_EACH(stream, file->streams) {
		AUTO(page_reader)
		struct page_reader reader = { .finder = { .file = file, .stream = stream } };

		while (page_reader_next(&reader, &error) > 0)
			fwrite(reader.pages.data, 1, reader.pages.size, stdout);
	}
	return 0;
}
