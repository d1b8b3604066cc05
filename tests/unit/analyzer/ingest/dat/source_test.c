#include <zstd.h>

#include "common/tracefile/writer.h"
#include "tests/unit/analyzer/ingest/dat/pages.h"

#define NO_CHECKPOINT 0

/* A recording with a chunk for an event at 10 and another at 30. It ends at a checkpoint or well.
 */
static void record(struct buffer *out, const char *clock, const char *format, int64_t checkpoint)
{
	const struct tracefile_header header = { .page_size = TEST_PAGE_BYTES,
						 .cpu_count = 1,
						 .clock = clock };
	AUTO(fd) int spool = memory_file(slice_of("")), finished = memory_file(slice_of(""));
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();
	AUTO(tracefile_writer) struct tracefile_writer *writer = NULL;
	struct error err;

	CU_ASSERT_FATAL(tracefile_writer_new(spool, &header, &writer, &err) == 0);
	ASSERT_INT(tracefile_add_format(writer, "irq", slice_of(format), &err), 0);
	for (uint64_t ts = 10; ts <= 30; ts += 20) {
		AUTO(encoder) struct encoder page = { 0 };
		struct slice chunk;

		add_softirq_page(&page, ts, 1, 0);
		ASSERT_INT(tracefile_pack(packer, buffer_slice(&page.bytes), &chunk, &err), 0);
		ASSERT_INT(tracefile_add_chunk(writer, TRACEFILE_MAIN, 0, chunk, &err), 0);
	}
	ASSERT_INT(checkpoint ? tracefile_add_checkpoint(writer, checkpoint, &err)
			      : tracefile_add_end(writer, &err),
		   0);
	ASSERT_INT(tracefile_finish(spool, finished, &(struct tracefile_finished){ 0 }, &err), 0);
	add_file_bytes(out, finished);
}

static void a_recording_reads_the_same_when_it_is_compressed(void)
{
	const char *events = "10@0 softirq_exit vector:1\n30@0 softirq_exit vector:1\n";
	AUTO(buffer) struct buffer file = { 0 };
	char packed[4096];

	record(&file, "mono", SOFTIRQ_EXIT_FORMAT, NO_CHECKPOINT);
	trace_expect_events(buffer_slice(&file), events);
	trace_expect_untimed(buffer_slice(&file), "fact key:clock value:mono\n"
						  "fact key:format value:percept recording\n"
						  "count name:softirq_exit count:2\n");
	trace_expect_events((struct slice){ packed, ZSTD_compress(packed, sizeof(packed), file.data,
								  file.size, 1) },
			    events);
}

static void an_unfinished_recording_ends_at_its_checkpoint(void)
{
	AUTO(buffer) struct buffer file = { 0 };

	record(&file, "mono", SOFTIRQ_EXIT_FORMAT, 20);
	trace_expect_events(buffer_slice(&file), "10@0 softirq_exit vector:1\n20 other\n");
	trace_expect_untimed(buffer_slice(&file), "fact key:unfinished value:1\n");
}

static void a_cut_or_damaged_chunk_is_a_loss_with_a_warning(void)
{
	const char *events = "10@0 softirq_exit vector:1\n10@0 lost\n";
	AUTO(buffer) struct buffer file = { 0 };

	record(&file, "mono", SOFTIRQ_EXIT_FORMAT, NO_CHECKPOINT);

	struct slice cut = { file.data, file.size - 1 };

	trace_expect_events(cut, events);
	trace_expect_untimed(cut, "The file is cut short");
	file.data[file.size - 1] ^= 1;
	trace_expect_events(buffer_slice(&file), events);
	trace_expect_untimed(
		buffer_slice(&file),
		"anomaly name:damaged_chunk count:1\nwarning text:Parts of the file are damaged");
}

static void a_clock_or_a_format_that_cannot_be_used_is_named(void)
{
	AUTO(buffer) struct buffer ticks = { 0 }, lacking = { 0 };

	record(&ticks, "x86-tsc", SOFTIRQ_EXIT_FORMAT, NO_CHECKPOINT);
	trace_expect_error(buffer_slice(&ticks), "its clock, x86-tsc, does not count nanoseconds");
	record(&lacking, "mono", "name: softirq_exit\nID: 1\n", NO_CHECKPOINT);
	trace_expect_untimed(buffer_slice(&lacking), "The format of softirq_exit lacks a field");
}

SUITE("dat_source", TEST(a_recording_reads_the_same_when_it_is_compressed),
      TEST(an_unfinished_recording_ends_at_its_checkpoint),
      TEST(a_cut_or_damaged_chunk_is_a_loss_with_a_warning),
      TEST(a_clock_or_a_format_that_cannot_be_used_is_named));
