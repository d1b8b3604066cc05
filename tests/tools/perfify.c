/*
 * perfify [-pzBfs] [TRACE.DAT]: prints a perf.data with that trace's records, or else with a short
 * story that has each kind of record.
 *	-p  as to a pipe	-z  compressed		-B  big-endian
 *	-f  following a command's tasks			-s  with no tracepoints
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>

#include "analyzer/ingest/dat/formats.h"
#include "analyzer/ingest/dat/page_cursor.h"
#include "common/base/idmap.h"
#include "tests/support/page_reader.h"
#include "tests/support/perf_writer.h"

#define KERNEL_START 0xffffffff81000000

static void add_record(struct perf_writer *writer, struct idmap *attrs, uint32_t cpu,
		       const struct page_cursor *cursor)
{
	uint16_t id = load_u16(cursor->record.data, writer->big_endian);
	int32_t tid = (int32_t)load_u32(cursor->record.data + 4, writer->big_endian);

	if (!idmap_get(attrs, id))
		idmap_put(attrs, id,
			  1 + perf_writer_attr(writer, (struct writer_attr){ PERF_TYPE_TRACEPOINT,
									     id, 1, 0 }));
	perf_writer_sample(writer, idmap_get(attrs, id) - 1, AT(cursor->ts, cpu, -1, tid), NULL,
			   cursor->record);
}

static void convert(struct perf_writer *writer, const char *path)
{
	AUTO(tracefile) struct tracefile *file = NULL;
	AUTO(idmap) struct idmap attrs = { 0 };
	struct error error;

	if (tracefile_open(open(path, O_RDONLY), &file, &error) < 0)
		errx(1, "%s", error.text);
	writer->big_endian = file->big_endian;
	ARRAY_EACH(format, file->formats)
		perf_writer_format(writer, format->text);
	ARRAY_EACH(stream, file->streams) {
		AUTO(page_reader)
		struct page_reader reader = { .finder = { .file = file, .stream = stream } };
		struct page_cursor cursor = {
			.page_size = stream->page_size,
			.word_size = formats_word_size(file->header_page, file->long_size),
			.big_endian = file->big_endian,
		};

		while (page_reader_next(&reader, &error) > 0)
			for (page_cursor_load(&cursor, buffer_slice(&reader.pages));
			     page_cursor_next(&cursor);)
				add_record(writer, &attrs, stream->cpu, &cursor);
	}
}

static void add_switch(struct perf_writer *writer, struct writer_place at, uint64_t state,
		       int32_t next)
{
	static const uint64_t chain[] = {
		PERF_CONTEXT_KERNEL, KERNEL_START + 16, PERF_CONTEXT_USER, 0x400010, 0x400020, 0
	};
	bool follows = writer->attrs.items[0].flags & WRITER_ENABLE_ON_EXEC;

	if (writer->format_count)
		perf_writer_switch(writer, at, state, next, chain);
	perf_writer_switch_record(writer, at, PERF_RECORD_MISC_SWITCH_OUT, follows ? -1 : next);
	perf_writer_switch_record(writer, AT(at.ts + 1, at.cpu, 10, next), 0,
				  follows ? -1 : at.tid);
	perf_writer_end_round(writer);
}

static void tell_story(struct perf_writer *writer, uint64_t flags, bool has_tracepoints)
{
	static const uint64_t chain[] = { PERF_CONTEXT_USER, 0x400010, 0 };

	writer->arguments = "perf record -- make all";
	if (has_tracepoints)
		perf_writer_sched(writer, flags);

	size_t clock = perf_writer_attr(
		writer,
		(struct writer_attr){ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, 1000, flags });

	perf_writer_mmap(writer, AT(0, 0, -1, 0), KERNEL_START, slice_of("kernel"),
			 "[kernel.kallsyms]_text");
	perf_writer_fork(writer, AT(0, 0, 1, 1), 10, 10);
	perf_writer_comm(writer, AT(0, 0, 10, 10), 0, "perf-exec");
	add_switch(writer, AT(1000, 0, 0, 0), 0, 10);
	perf_writer_comm(writer, AT(2000, 0, 10, 10), PERF_RECORD_MISC_COMM_EXEC, "make");
	perf_writer_mmap(writer, AT(2100, 0, 10, 10), 0x400000, slice_of("make"), "/none/make");
	perf_writer_fork(writer, AT(3000, 0, 10, 10), 10, 11);
	perf_writer_fork(writer, AT(3100, 0, 10, 10), 12, 12);
	perf_writer_sample(writer, clock, AT(3500, 0, 10, 10), chain, slice_of(""));
	add_switch(writer, AT(4000, 0, 10, 10), 1, 11);
	if (has_tracepoints)
		perf_writer_waking(writer, AT(5000, 0, 10, 11), 11, 1, 10);
	perf_writer_lost(writer, AT(5500, 1, 0, 0), 3);
	perf_writer_exit(writer, AT(6000, 0, 10, 11));
	add_switch(writer, AT(7000, 0, 10, 11), 0x20, 10);
	perf_writer_lost_samples(writer, 4);
}

int main(int argc, char **argv)
{
	AUTO(perf_writer) struct perf_writer writer = { 0 };
	uint64_t flags = WRITER_INHERIT | WRITER_MMAP | WRITER_CONTEXT_SWITCH;
	bool has_tracepoints = true;

	for (int option; (option = getopt(argc, argv, "pzBfs")) != -1;) {
		if (option == '?')
			errx(2, "usage: perfify [-pzBfs] [TRACE.DAT]");
		writer.is_piped |= option == 'p';
		writer.packed_type = option == 'z' ? 81 : writer.packed_type;
		writer.big_endian |= option == 'B';
		flags |= option == 'f' ? WRITER_ENABLE_ON_EXEC : 0;
		has_tracepoints &= option != 's';
	}
	if (optind < argc)
		convert(&writer, argv[optind]);
	else
		tell_story(&writer, flags, has_tracepoints);

	AUTO(buffer) struct buffer file = perf_writer_finish(&writer);

	return fwrite(file.data, file.size, 1, stdout) != 1;
}
