/* The files are built here from the layout in trace-cmd.dat.v7(5). */
#include "common/tracefile/reader.h"
#include "tests/unit/common/bytes.h"

/* A file whose one list of options has one option of four bytes. */
static void expect_refusal(const char *codec, uint16_t id, uint32_t value, bool loops,
			   const char *reason)
{
	AUTO(encoder) struct encoder out = { 0 };
	AUTO(tracefile) struct tracefile *file = NULL;
	struct error err = { 0 };

	encoder_bytes(&out, BYTES(TRACEFILE_MAGIC "7\0\0\10\0\20\0\0"));
	encoder_string(&out, codec);
	encoder_string(&out, "1.0");
	encoder_number(&out, out.bytes.size + 8, 8);

	size_t options = encoder_begin_section(&out, ID_OPTIONS, 0);

	encoder_option(&out, id, value, 4);
	encoder_option(&out, ID_OPTIONS, loops ? options : 0, 8);
	encoder_end_section(&out, options);

	AUTO(fd) int fd = memory_file(buffer_slice(&out.bytes));

	CU_ASSERT(tracefile_open(fd, &file, &err) < 0);
	ASSERT_CONTAINS(err.text, reason);
}

static void what_cannot_be_read_is_named(void)
{
	expect_refusal("lz4", ID_CPU_COUNT, 1, false, "compressed with \"lz4\"");
	expect_refusal("zlib", ID_LATENCY, 0, false, "a latency tracer's text");
	expect_refusal("zstd", ID_PERCEPT, 3, false, "a newer percept, in format 3");
}

static void a_broken_index_is_refused(void)
{
	expect_refusal("none", ID_CPU_COUNT, 1, false, "cut short in its index");
	expect_refusal("none", ID_CPU_COUNT, 1, true, "damaged in its index");
	expect_refusal("none", ID_OPTIONS, 0, false, "damaged in its index");
	expect_refusal("none", ID_BUFFER, 0, false, "damaged in its list of CPUs");
	expect_refusal("none", ID_PERCEPT, 1, false, "damaged in its options");
}

SUITE("tracefile_version7", TEST(what_cannot_be_read_is_named), TEST(a_broken_index_is_refused));
