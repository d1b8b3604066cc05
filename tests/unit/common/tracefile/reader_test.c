#include "common/tracefile/reader.h"
#include "tests/unit/common/tracefile/random_recording.h"

static int open_bytes(struct slice bytes, struct error *err)
{
	AUTO(fd) int fd = memory_file(bytes);
	AUTO(tracefile) struct tracefile *file = NULL;

	return tracefile_open(fd, &file, err);
}

static void other_files_and_other_versions_are_told_apart(void)
{
	struct error err = { 0 };

	ASSERT_INT(open_bytes(slice_of("# tracer: nop\n"), &err), -EBADMSG);
	ASSERT_TEXT(err.text, "it is not a trace.dat file");
	ASSERT_INT(open_bytes(BYTES(TRACEFILE_MAGIC "8\0\0\10\0\20\0\0"), &err), -ENOTSUP);
	ASSERT_TEXT(err.text, "it is trace.dat version 8; percept reads 6 and 7");
	ASSERT_INT(open_bytes(BYTES(TRACEFILE_MAGIC "7\0\0\10\1\20\0\0"), &err), -EBADMSG);
	ASSERT_TEXT(err.text, "the trace is damaged in its page size");
}

static void a_file_cut_within_its_head_is_called_cut(void)
{
	AUTO(random_recording) struct random_recording recording = random_recording_write(0, 0);
	struct error err;

	for (size_t size = 0; size < recording.head_size; size++)
		ASSERT_INT(open_bytes((struct slice){ recording.spool.data, size }, &err),
			   -ENODATA);
}

SUITE("tracefile_reader", TEST(other_files_and_other_versions_are_told_apart),
      TEST(a_file_cut_within_its_head_is_called_cut));
