#include "common/tracefile/writer.h"

#include <fcntl.h>

#include "common/tracefile/reader.h"
#include "tests/unit/common/tracefile/random_recording.h"

static void what_the_writer_writes_the_reader_reads_back(void)
{
	for (uint64_t seed = 0; seed < 60; seed++) {
		AUTO(random_recording)
		struct random_recording recording = random_recording_write(seed, seed);
		AUTO(fd) int fd = memory_file(buffer_slice(&recording.spool));

		random_recording_expect(&recording, recording.spool.size, fd);
	}
}

static void after_a_failed_write_the_spool_is_whole(void)
{
	AUTO(random_recording) struct random_recording recording = random_recording_write(1, 5);
	uint64_t size = recording.written.items[4].end;
	AUTO(fd) int fd = memfd_create("full disk", MFD_ALLOW_SEALING);
	AUTO(tracefile_writer) struct tracefile_writer *writer = tracefile_writer_resume(fd, size);
	AUTO(tracefile) struct tracefile *file = NULL;
	struct error err;

	ASSERT_INT(write(fd, recording.spool.data, size), size);
	ASSERT_INT(tracefile_add_checkpoint(writer, 77, &err), 0);
	size = tracefile_writer_size(writer);
	ASSERT_INT(fcntl(fd, F_ADD_SEALS, F_SEAL_GROW), 0);
	ASSERT_INT(tracefile_add_checkpoint(writer, 88, &err), -EPERM);
	ASSERT_CONTAINS(err.text, "cannot write the recording");
	ASSERT_INT(tracefile_writer_size(writer), size);
	ASSERT_INT(tracefile_open(fd, &file, &err), 0);
	ASSERT_INT(file ? file->checkpoint : 0, 77);
}

static void text_that_no_reader_would_take_is_refused(void)
{
	AUTO(tracefile_writer) struct tracefile_writer *writer = tracefile_writer_resume(-1, 0);
	AUTO(mem) char *text = mem_new(TRACEFILE_MAX_SECTION + 1, 1);
	struct slice too_much = { text, TRACEFILE_MAX_SECTION + 1 };
	struct error err;

	ASSERT_INT(tracefile_add_text(writer, TRACEFILE_KALLSYMS, too_much, &err), -EFBIG);
	ASSERT_INT(tracefile_add_notes(writer, too_much, &err), -EFBIG);
}

SUITE("tracefile_writer", TEST(what_the_writer_writes_the_reader_reads_back),
      TEST(after_a_failed_write_the_spool_is_whole),
      TEST(text_that_no_reader_would_take_is_refused));
