#include <sys/mman.h>

#include "analyzer/ingest/dat/sample_reader.h"
#include "common/tracefile/sample_writer.h"
#include "tests/unit/suite.h"

struct spool {
	int fd;
	struct tracefile_writer *file;
	struct tracefile_packer *packer;
	struct sample_writer writer;
};

static struct spool spool_open(void)
{
	const struct tracefile_header header = {
		4096, 1, "mono", slice_of("page"), slice_of("event"), 0
	};
	struct spool spool = { .fd = memfd_create("spool", 0), .packer = tracefile_packer_new() };

	ASSERT_INT(tracefile_writer_new(spool.fd, &header, &spool.file, &(struct error){ 0 }), 0);
	return spool;
}

static void add(struct spool *spool, int64_t ts, const char *function, int64_t late_name)
{
	const struct sample_frame inner = { function, "/bin/app", "app.c", 7, true, late_name };
	uint32_t frames[2];

	frames[0] = sample_writer_frame(&spool->writer, &inner);
	frames[1] =
		sample_writer_frame(&spool->writer, &(struct sample_frame){ .function = "main" });
	sample_writer_add(&spool->writer, &(struct sample){ .ts = ts,
							    .tid = 42,
							    .flags = SAMPLE_IS_BLOCKED,
							    .frames = frames,
							    .count = 2,
							    .call = "futex",
							    .object = "lock",
							    .operation = "wait",
							    .object_kind = SAMPLE_ON_FUTEX });
}

static void end_record(struct spool *spool, bool is_kept, bool wants_fresh)
{
	struct error err;
	struct slice chunk;

	ASSERT_INT(tracefile_pack(spool->packer, buffer_slice(&spool->writer.record), &chunk, &err),
		   0);
	if (is_kept)
		ASSERT_INT(tracefile_add_samples(spool->file, chunk, &err), 0);
	sample_writer_end_record(&spool->writer, wants_fresh);
}

static void describe(const struct event *event, int64_t ts, struct buffer *out)
{
	const struct event_sample *sample = &event->sample;

	buffer_printf(out, "%lld:", (long long)ts);
	for (size_t i = 0; i < sample->count; i++)
		buffer_printf(out, "%.*s%s", (int)sample->frames[i].function.size,
			      sample->frames[i].function.data, i + 1 < sample->count ? "<" : " ");
	CU_ASSERT(event->tid == 42 && sample->is_blocked && !sample->is_cut);
	CU_ASSERT(sample->object_kind == OBJECT_FUTEX && slice_equals(sample->object, "lock"));
	CU_ASSERT(slice_equals(sample->call, "futex") && slice_equals(sample->operation, "wait"));
	CU_ASSERT(sample->frames->is_inlined && sample->frames->line == 7);
	CU_ASSERT(slice_equals(sample->frames->file, "app.c") &&
		  slice_equals(sample->frames->module, "/bin/app"));
}

/* Closes the spool. Late name 1 is "compiled". */
static void expect(struct spool *spool, const char *expected, int64_t skipped)
{
	AUTO(tracefile) struct tracefile *file = NULL;
	AUTO(sample_reader) struct sample_reader reader = { 0 };
	AUTO(buffer) struct buffer text = { 0 };
	struct event event;
	struct error err;

	ASSERT_INT(tracefile_open(spool->fd, &file, &err), 0);
	reader.file = file;
	sample_reader_add_late_name(
		&reader, &(struct note){ .values = { 1 }, .bytes = slice_of("compiled") });
	for (int64_t ts; sample_reader_peek(&reader, &ts, &err) == 0 && ts != INT64_MAX;)
		if (sample_reader_take(&reader, &event))
			describe(&event, ts, &text);
	ASSERT_TEXT(buffer_text(&text), expected);
	ASSERT_INT(reader.skipped, skipped);
	sample_writer_cleanup(&spool->writer);
	tracefile_packer_free(spool->packer);
	tracefile_writer_free(spool->file);
	close(spool->fd);
}

static void definitions_last_from_record_to_record(void)
{
	struct spool spool = spool_open();

	add(&spool, 10, "first", 0);
	end_record(&spool, true, false);
	add(&spool, 20, "first", 0);
	CU_ASSERT(!memmem(spool.writer.record.data, spool.writer.record.size, "first", 5));
	add(&spool, 30, "second", 0);
	end_record(&spool, true, false);
	expect(&spool, "10:first<main 20:first<main 30:second<main ", 0);
}

static void after_a_missing_record_samples_are_counted_until_a_fresh_one(void)
{
	struct spool spool = spool_open();

	add(&spool, 10, "first", 0);
	end_record(&spool, true, false);
	add(&spool, 20, "second", 0);
	end_record(&spool, false, false);
	add(&spool, 30, "third", 0);
	add(&spool, 40, "second", 0);
	end_record(&spool, true, true);
	add(&spool, 50, "second", 0);
	end_record(&spool, true, false);
	expect(&spool, "10:first<main 50:second<main ", 2);
}

static void what_a_ring_has_cut_off_is_no_loss(void)
{
	struct spool spool = spool_open();

	add(&spool, 10, "first", 0);
	end_record(&spool, false, false);
	add(&spool, 20, "first", 0);
	end_record(&spool, true, true);
	add(&spool, 30, "first", 0);
	end_record(&spool, true, false);
	expect(&spool, "30:first<main ", 0);
}

static void a_late_name_replaces_the_function(void)
{
	struct spool spool = spool_open();

	add(&spool, 10, "[jit]", 1);
	add(&spool, 20, "[jit]", 2);
	end_record(&spool, true, false);
	expect(&spool, "10:compiled<main 20:[jit]<main ", 0);
}

static void a_fresh_record_and_a_late_name_each_begin_a_numbering(void)
{
	AUTO(tracefile) struct tracefile *file = NULL;
	AUTO(sample_reader) struct sample_reader reader = { 0 };
	struct spool spool = spool_open();
	struct event events[4];
	struct error err;
	int64_t ts;

	add(&spool, 10, "first", 0);
	add(&spool, 20, "first", 0);
	end_record(&spool, true, true);
	add(&spool, 30, "[jit]", 1);
	add(&spool, 40, "[jit]", 1);
	end_record(&spool, true, false);
	ASSERT_INT(tracefile_open(spool.fd, &file, &err), 0);
	reader.file = file;
	for (size_t i = 0; i < LENGTH_OF(events); i++) {
		if (i == 3)
			sample_reader_add_late_name(
				&reader,
				&(struct note){ .values = { 1 }, .bytes = slice_of("late") });
		ASSERT_INT(sample_reader_peek(&reader, &ts, &err), 0);
		CU_ASSERT_FATAL(sample_reader_take(&reader, &events[i]));
		ASSERT_INT(events[i].sample.stack_number, 1);
	}
	ASSERT_INT(events[1].sample.numbering, events[0].sample.numbering);
	CU_ASSERT(events[2].sample.numbering != events[1].sample.numbering);
	CU_ASSERT(events[3].sample.numbering != events[2].sample.numbering);
	expect(&spool, "10:first<main 20:first<main 30:compiled<main 40:compiled<main ", 0);
}

static void a_stack_with_an_undefined_frame_is_skipped(void)
{
	struct spool spool = spool_open();

	sample_writer_add(&spool.writer,
			  &(struct sample){ .tid = 42, .frames = &(uint32_t){ 9 }, .count = 1 });
	add(&spool, 10, "first", 0);
	end_record(&spool, true, false);
	expect(&spool, "10:first<main ", 1);
}

SUITE("sample_reader", TEST(definitions_last_from_record_to_record),
      TEST(after_a_missing_record_samples_are_counted_until_a_fresh_one),
      TEST(what_a_ring_has_cut_off_is_no_loss), TEST(a_late_name_replaces_the_function),
      TEST(a_fresh_record_and_a_late_name_each_begin_a_numbering),
      TEST(a_stack_with_an_undefined_frame_is_skipped));
