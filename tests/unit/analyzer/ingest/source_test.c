#include <zstd.h>

#include "tests/unit/analyzer/ingest/events.h"

static void files_that_are_no_trace_are_named_with_a_remedy(void)
{
	char tar[512] = "trace.txt";

	strcpy(tar + 257, "ustar");
	trace_expect_error(BYTES(""), "input is empty");
	trace_expect_error(BYTES("PERFILE2\x68\0"),
			   "it is a perf.data that ends within its header");
	trace_expect_error(BYTES("\3757zXZ\0"),
			   "input is compressed with xz; Unpack it first: xz -dk");
	trace_expect_error(BYTES("\177ELF\2\1"), "input is a program, not a trace");
	trace_expect_error(BYTES("\n\2\10\1\n\2\10\2"), "input is a Perfetto trace");
	trace_expect_error((struct slice){ tar, sizeof(tar) }, "input is a tar archive");
}

static void three_wrappers_come_off_and_a_fourth_does_not(void)
{
	char layers[4][256];
	struct slice file = slice_of("{\"type\":\"start\",\"ts\":5}\n");

	for (size_t i = 0; i < LENGTH_OF(layers); i++) {
		trace_expect_events(file, "5 start\n");
		file = (struct slice){ layers[i], ZSTD_compress(layers[i], sizeof(layers[i]),
								file.data, file.size, 1) };
	}
	trace_expect_error(file, "it is packed more than 3 times over");
}

SUITE("source", TEST(files_that_are_no_trace_are_named_with_a_remedy),
      TEST(three_wrappers_come_off_and_a_fourth_does_not));
