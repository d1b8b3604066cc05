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

static void add_option(struct encoder *out, uint16_t id, const char *text)
{
	encoder_number(out, id, 2);
	encoder_sized(out, (struct slice){ text, strlen(text) + 1 }, 4);
}

/* A version 6 file of two CPUs, with no events. */
static void trace_cmds_options_become_facts(void)
{
	AUTO(encoder) struct encoder file = { 0 };

	encoder_bytes(&file, BYTES(TRACEFILE_MAGIC "6\0\0\10\0\20\0\0"));
	encoder_string(&file, "header_page");
	encoder_number(&file, 0, 8);
	encoder_string(&file, "header_event");
	/* Its size, and empty lists of formats, systems, symbols, printk formats and tasks. */
	for (int i = 0; i < 4; i++)
		encoder_number(&file, 0, 8);
	encoder_number(&file, 2, 4);
	encoder_string(&file, "options  ");
	add_option(&file, ID_UNAME, "Linux box 6.1.0 aarch64");
	add_option(&file, ID_DATE, "0x10");
	add_option(&file, ID_CPU_STATS, "CPU: 0\noverrun: 5\n");
	encoder_number(&file, ID_OPTIONS, 2);
	encoder_string(&file, "flyrecord");
	for (int i = 0; i < 4; i++)
		encoder_number(&file, 0, 8);
	trace_expect_untimed(buffer_slice(&file.bytes), "fact key:format value:trace.dat v6\n"
							"fact key:hostname value:box\n"
							"fact key:kernel value:6.1.0\n"
							"fact key:arch value:aarch64\n"
							"fact key:online_cpus value:0-1\n"
							"fact key:unix_offset_ns value:16000\n"
							"fact key:lost_events value:5\n");
}

SUITE("dat_source", TEST(a_recording_reads_the_same_when_it_is_compressed),
      TEST(an_unfinished_recording_ends_at_its_checkpoint),
      TEST(a_cut_or_damaged_chunk_is_a_loss_with_a_warning),
      TEST(a_clock_or_a_format_that_cannot_be_used_is_named),
      TEST(trace_cmds_options_become_facts));
