/* The files are built here from the layout in trace-cmd.dat.v6(5). */
#include "common/tracefile/reader.h"
#include "tests/unit/common/bytes.h"

#define SYMBOLS "ffffffff81000000 T schedule\n"

static void encode_file(struct encoder *out, size_t printk_bytes, const char *label)
{
	encoder_string(out, TRACEFILE_MAGIC "6");
	encoder_number(out, out->big_endian, 1);
	encoder_number(out, 4, 1);
	encoder_number(out, 4096, 4);
	encoder_string(out, "header_page");
	encoder_sized(out, slice_of("page layout"), 8);
	encoder_string(out, "header_event");
	encoder_sized(out, slice_of("event layout"), 8);
	encoder_number(out, 0, 4); /* ftrace's formats */
	encoder_number(out, 1, 4); /* systems */
	encoder_string(out, "sched");
	encoder_number(out, 1, 4);
	encoder_sized(out, slice_of("name: sched_switch"), 8);
	encoder_sized(out, slice_of(SYMBOLS), 4);
	encoder_number(out, printk_bytes, 4);
	buffer_printf(&out->bytes, "%*s", (int)printk_bytes, "");
	encoder_sized(out, slice_of("1 init\n"), 8);
	encoder_number(out, 2, 4); /* CPUs */
	encoder_string(out, "options  ");
	encoder_number(out, ID_CLOCK, 2);
	encoder_number(out, 0, 4);
	encoder_number(out, ID_OPTIONS, 2);
	encoder_string(out, label);
	encoder_number(out, 8192, 8); /* CPU 0 has no pages */
	encoder_number(out, 0, 8);
	encoder_number(out, 8192, 8);
	encoder_number(out, 4096, 8);
	encoder_sized(out, slice_of("local [global] counter\n"), 8);
}

static void check_file(bool big_endian, size_t printk_bytes)
{
	AUTO(encoder) struct encoder out = { .big_endian = big_endian };
	AUTO(tracefile) struct tracefile *file = NULL;
	AUTO(buffer) struct buffer symbols = { 0 };
	struct error err;

	encode_file(&out, printk_bytes, "flyrecord");

	AUTO(fd) int fd = memory_file(buffer_slice(&out.bytes));

	if (tracefile_open(fd, &file, &err) < 0) {
		ASSERT_TEXT(err.text, "");
		return;
	}
	CU_ASSERT_FATAL(file->formats.count == 1 && file->streams.count == 1);
	ASSERT_INT(file->cpu_count, 2);
	ASSERT_TEXT(file->formats.items[0].system, "sched");
	ASSERT_TEXT(file->instances.items[0].clock, "global");
	ASSERT_INT(file->streams.items[0].cpu, 1);
	ASSERT_INT(file->streams.items[0].data.offset, 8192);
	ASSERT_INT(tracefile_read_text(file, TRACEFILE_KALLSYMS, &symbols, &err), 0);
	ASSERT_TEXT(symbols.data, SYMBOLS);
}

static void both_byte_orders_are_read(void)
{
	check_file(false, 0);
	check_file(true, 0);
}

static void metadata_may_be_larger_than_the_first_read(void)
{
	check_file(false, 5 << 20);
}

static void expect_refusal(const char *label, size_t cut_bytes, const char *reason)
{
	AUTO(encoder) struct encoder out = { 0 };
	AUTO(tracefile) struct tracefile *file = NULL;
	struct error err = { 0 };

	encode_file(&out, 0, label);

	AUTO(fd) int fd = memory_file((struct slice){ out.bytes.data, out.bytes.size - cut_bytes });

	CU_ASSERT(tracefile_open(fd, &file, &err) < 0);
	ASSERT_TEXT(err.text, reason);
}

static void a_file_with_no_table_of_cpus_is_refused(void)
{
	expect_refusal("latency  ", 0, "it holds a latency tracer's text, not events");
	expect_refusal("flyrecorx", 0, "the trace is damaged in its list of CPUs");
	expect_refusal("flyrecord", 40, "the trace is cut short in its list of CPUs");
	expect_refusal("flyrecord", 100, "the trace is cut short in its metadata");
}

SUITE("tracefile_version6", TEST(both_byte_orders_are_read),
      TEST(metadata_may_be_larger_than_the_first_read),
      TEST(a_file_with_no_table_of_cpus_is_refused));
