#include "common/tracefile/metadata.h"
#include "tests/unit/common/bytes.h"

static void trace_cmds_options_are_understood(void)
{
	AUTO(tracefile) struct tracefile *file = mem_new(1, sizeof(*file));
	struct slice stats =
		slice_of("CPU: 0\noverrun: 5\ncommit overrun: 900\ndropped events: 2\n");

	metadata_parse_option(file, ID_DATE, slice_of("0x10"));
	metadata_parse_option(file, ID_TIME_OFFSET, slice_of("100"));
	metadata_parse_option(file, ID_TIME_OFFSET, slice_of("-30"));
	metadata_parse_option(file, ID_CPU_STATS, stats);
	metadata_parse_option(file, ID_CPU_STATS, stats);
	metadata_parse_option(file, ID_CLOCK, slice_of("local [boot] tai\n"));
	metadata_parse_option(file, ID_CPU_COUNT, BYTES("\4\0\0\0"));
	metadata_parse_option(file, ID_CPU_COUNT, BYTES("\7\0"));
	metadata_parse_option(file, ID_TSC_TO_NS, BYTES("\3\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0"));
	ASSERT_INT(file->unix_offset_ns, 16000);
	ASSERT_INT(file->offset_ns, 70);
	ASSERT_INT(file->lost_events, 14);
	ASSERT_TEXT(file->clock, "boot");
	ASSERT_INT(file->cpu_count, 4);
	ASSERT_INT(file->tsc_multiplier, 3);
	ASSERT_INT(file->tsc_shift, 1);
}

static void counts_and_sizes_are_bounded(void)
{
	AUTO(tracefile) struct tracefile *file = mem_new(1, sizeof(*file));
	struct tracefile_stream stream = { .cpu = 8192, .page_size = 4096 };
	struct error err;

	ASSERT_INT(metadata_add_stream(file, &stream, &err), -EFBIG);
	ASSERT_TEXT(err.text, "the trace is past a limit: it has 8193 CPUs, and the most is 8192");
	stream.cpu--;
	while (metadata_add_stream(file, &stream, &err) == 0)
		continue;
	while (metadata_add_instance(file, "", "", &err) >= 0)
		continue;
	while (metadata_add_format(file, "", slice_of(""), &err) == 0)
		continue;
	ASSERT_INT(file->streams.count, TRACEFILE_MAX_STREAMS);
	ASSERT_INT(file->instances.count, 1024);
	ASSERT_INT(file->formats.count, TRACEFILE_MAX_FORMATS);
	ASSERT_INT(metadata_count_bytes(file, TRACEFILE_MAX_SECTION, &err), 0);
	ASSERT_INT(metadata_count_bytes(file, 1, &err), -EFBIG);
}

SUITE("tracefile_metadata", TEST(trace_cmds_options_are_understood),
      TEST(counts_and_sizes_are_bounded));
