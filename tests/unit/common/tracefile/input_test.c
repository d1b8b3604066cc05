#include "common/tracefile/input.h"
#include "tests/unit/common/bytes.h"

static void a_read_stays_within_the_file(void)
{
	AUTO(fd) int fd = memory_file(slice_of("0123456789"));
	struct tracefile file = { .fd = fd, .size = 10 };
	AUTO(buffer) struct buffer out = { 0 };
	struct error err;

	ASSERT_INT(input_read(&file, (struct extent){ 7, 3 }, "digits", &out, &err), 0);
	ASSERT_INT(input_read(&file, (struct extent){ 7, 4 }, "digits", &out, &err), -ENODATA);
	ASSERT_INT(input_read(&file, (struct extent){ 2, UINT64_MAX }, "digits", &out, &err),
		   -ENODATA);
	/* The file has shrunk since it was opened. */
	file.size = 1 << 30;
	ASSERT_INT(input_read(&file, (struct extent){ 7, 4 }, "digits", &out, &err), -ENODATA);
	ASSERT_INT(input_read(&file, (struct extent){ 0, 1 << 30 }, "digits", &out, &err), -EFBIG);
	ASSERT_SLICE(buffer_slice(&out), "789");
}

static void a_chunks_own_sizes_are_not_trusted(void)
{
	AUTO(fd) int fd = memory_file(BYTES("\0\0\0\0\377\377\377\377\11\0\0\0\1\0\0\0"));
	struct tracefile file = { .fd = fd, .size = 16, .codec = CODEC_ZSTD };
	AUTO(buffer) struct buffer out = { 0 };
	struct error err;

	ASSERT_INT(input_read_chunk(&file, (struct extent){ 0, 8 }, "notes", &out, &err), -EFBIG);
	ASSERT_INT(input_read_chunk(&file, (struct extent){ 8, 8 }, "notes", &out, &err), -EBADMSG);
	ASSERT_INT(input_read_section(&file, 0, ID_KALLSYMS, "symbols", &out, &err), -EBADMSG);
}

SUITE("tracefile_input", TEST(a_read_stays_within_the_file),
      TEST(a_chunks_own_sizes_are_not_trusted));
