#include "analyzer/ingest/dat/read_ahead.h"
#include "tests/unit/common/tracefile/random_recording.h"

static void each_stream_gives_its_own_pages_in_any_order_of_asking(void)
{
	AUTO(random_recording) struct random_recording recording = random_recording_write(1, 400);
	AUTO(fd) int fd = memory_file(buffer_slice(&recording.spool));
	AUTO(tracefile) struct tracefile *file = NULL;
	struct slice pages;
	struct error err;

	if (tracefile_open(fd, &file, &err) < 0) {
		ASSERT_TEXT(err.text, "");
		return;
	}

	struct read_ahead *ahead = read_ahead_new(file);

	/* The pieces were written for streams chosen at random. */
	ARRAY_EACH(written, recording.written) {
		ARRAY_EACH(stream, file->streams) {
			if (written->piece.kind != PIECE_PAGES ||
			    stream->cpu != written->piece.cpu ||
			    stream->instance != written->piece.instance)
				continue;
			ASSERT_INT(
				read_ahead_next(ahead, stream - file->streams.items, &pages, &err),
				1);
			ASSERT_BYTES(pages, written->piece.bytes);
		}
	}
	ASSERT_INT(file->streams.count, 10);
	for (size_t i = 0; i < file->streams.count; i++)
		ASSERT_INT(read_ahead_next(ahead, i, &pages, &err), 0);
	read_ahead_free(ahead);
}

SUITE("read_ahead", TEST(each_stream_gives_its_own_pages_in_any_order_of_asking));
