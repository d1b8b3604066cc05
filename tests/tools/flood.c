/*
 * flood [-6 | -7 none|zlib] [-B] [-w WORD] [-p PAGE] CPUS THREADS SWITCHES > FILE: a trace.dat with
 * the pages of tests/support/turns.h. It is one of percept's own recordings; or another tool's file
 * of that version, which may be big-endian (-B), and have other sizes of word and page.
 */
#include <err.h>
#include <stdio.h>
#include <sys/param.h>
#include <zlib.h>

#include "common/base/mem.h"
#include "common/tracefile/layout.h"
#include "common/tracefile/writer.h"
#include "tests/support/turns.h"

#define BATCH_PAGES 64

static void add_start(const struct turns *flood, struct encoder *out, const char *magic)
{
	encoder_string(out, magic);
	encoder_number(out, flood->big_endian, 1);
	encoder_number(out, flood->word, 1);
	encoder_number(out, flood->page_size, 4);
}

static void add_headers(struct encoder *out, struct slice header_page)
{
	encoder_string(out, "header_page");
	encoder_sized(out, header_page, 8);
	encoder_string(out, "header_event");
	encoder_sized(out, slice_of("\n"), 8);
}

static void add_formats(struct encoder *out)
{
	encoder_number(out, 1, 4);
	encoder_string(out, "sched");
	encoder_number(out, TURN_FORMATS, 4);
	for (size_t i = 0; i < TURN_FORMATS; i++)
		encoder_sized(out, slice_of(turn_formats[i]), 8);
}

static void write_version_6(const struct turns *flood, struct slice header_page, int64_t pages)
{
	AUTO(encoder) struct encoder out = { .big_endian = flood->big_endian };

	add_start(flood, &out, TRACEFILE_MAGIC "6");
	add_headers(&out, header_page);
	encoder_number(&out, 0, 4);
	add_formats(&out);
	encoder_number(&out, 0, 8); /* no kallsyms and no printk formats */
	encoder_sized(&out, slice_of("1 init\n"), 8);
	encoder_number(&out, flood->cpus, 4);
	encoder_string(&out, "flyrecord");

	size_t data = roundup(out.bytes.size + 16 * flood->cpus, flood->page_size);

	for (int64_t cpu = 0; cpu < flood->cpus; cpu++) {
		encoder_number(&out, data + cpu * pages * flood->page_size, 8);
		encoder_number(&out, pages * flood->page_size, 8);
	}
	while (out.bytes.size < data)
		buffer_add_char(&out.bytes, 0);
	for (int64_t page = 0; page < flood->cpus * pages; page++) {
		turns_add_page(flood, &out, page / pages, page % pages);
		fwrite(out.bytes.data, 1, out.bytes.size, stdout);
		buffer_truncate(&out.bytes, 0);
	}
}

static void add_cpu(const struct turns *flood, struct encoder *out, int64_t cpu, int64_t pages,
		    bool has_zlib)
{
	AUTO(encoder) struct encoder plain = { .big_endian = flood->big_endian };

	for (int64_t page = 0; page < pages; page++)
		turns_add_page(flood, has_zlib ? &plain : out, cpu, page);
	if (!has_zlib)
		return;

	uLongf size = compressBound(plain.bytes.size);
	AUTO(mem) char *packed = mem_new(1, size);

	compress((Bytef *)packed, &size, (Bytef *)plain.bytes.data, plain.bytes.size);
	encoder_number(out, 1, 4);
	encoder_number(out, size, 4);
	encoder_number(out, plain.bytes.size, 4);
	encoder_bytes(out, (struct slice){ packed, size });
}

static void write_version_7(const struct turns *flood, struct slice header_page, int64_t pages,
			    const char *codec)
{
	AUTO(encoder)
	struct encoder out = { .big_endian = flood->big_endian },
		       cpus = { .big_endian = flood->big_endian };
	bool has_zlib = strcmp(codec, "zlib") == 0;

	add_start(flood, &out, TRACEFILE_MAGIC "7");
	encoder_string(&out, codec);
	encoder_string(&out, "");
	encoder_number(&out, 0, 8);

	size_t headers = encoder_begin_section(&out, ID_HEADERS, 0);

	add_headers(&out, header_page);
	encoder_end_section(&out, headers);

	size_t formats = encoder_begin_section(&out, ID_EVENT_FORMATS, 0);

	add_formats(&out);
	encoder_end_section(&out, formats);

	size_t data = encoder_begin_section(&out, ID_BUFFER, has_zlib);

	for (int64_t cpu = 0; cpu < flood->cpus; cpu++) {
		while (out.bytes.size % flood->page_size)
			buffer_add_char(&out.bytes, 0);

		size_t start = out.bytes.size;

		add_cpu(flood, &out, cpu, pages, has_zlib);
		encoder_number(&cpus, cpu, 4);
		encoder_number(&cpus, start, 8);
		/* As some writers do, this leaves out the count of chunks. */
		encoder_number(&cpus, out.bytes.size - start - 4 * has_zlib, 8);
	}
	encoder_end_section(&out, data);

	size_t options = encoder_begin_section(&out, ID_OPTIONS, 0);

	store_number(out.bytes.data + headers - 8, options, 8, flood->big_endian);
	encoder_option(&out, ID_HEADERS, headers, 8);
	encoder_option(&out, ID_EVENT_FORMATS, formats, 8);
	encoder_option(&out, ID_CPU_COUNT, flood->cpus, 4);

	size_t buffer = encoder_begin_option(&out, ID_BUFFER);

	encoder_number(&out, data, 8);
	encoder_string(&out, "named");
	encoder_string(&out, "mono");
	encoder_number(&out, flood->page_size, 4);
	encoder_number(&out, flood->cpus, 4);
	encoder_bytes(&out, buffer_slice(&cpus.bytes));
	encoder_end_option(&out, buffer);
	encoder_option(&out, ID_OPTIONS, 0, 8);
	encoder_end_section(&out, options);
	encoder_section_header(&out, ID_STRINGS, 0, 1);
	encoder_string(&out, "");
	fwrite(out.bytes.data, 1, out.bytes.size, stdout);
}

static int write_recording(const struct turns *flood, struct slice header_page, int64_t pages,
			   struct error *err)
{
	const struct tracefile_header header = { flood->page_size, flood->cpus,	   "mono",
						 header_page,	   slice_of("\n"), 0 };
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();
	AUTO(tracefile_writer) struct tracefile_writer *writer = NULL;
	AUTO(encoder) struct encoder out = { .big_endian = HOST_IS_BIG_ENDIAN };
	FILE *spool = tmpfile();
	struct slice chunk;
	int rc = tracefile_writer_new(fileno(spool), &header, &writer, err);

	for (size_t i = 0; i < TURN_FORMATS && rc == 0; i++)
		rc = tracefile_add_format(writer, "sched", slice_of(turn_formats[i]), err);
	for (int64_t page = 0; page < flood->cpus * pages && rc == 0; page++) {
		turns_add_page(flood, &out, page / pages, page % pages);
		if ((page % pages + 1) % BATCH_PAGES && page % pages + 1 < pages)
			continue;
		rc = tracefile_pack(packer, buffer_slice(&out.bytes), &chunk, err);
		if (rc == 0)
			rc = tracefile_add_chunk(writer, TRACEFILE_MAIN, page / pages, chunk, err);
		buffer_truncate(&out.bytes, 0);
	}
	if (rc == 0)
		rc = tracefile_add_end(writer, err);
	if (rc == 0)
		rc = tracefile_finish(fileno(spool), STDOUT_FILENO,
				      &(struct tracefile_finished){ 0 }, err);
	fclose(spool);
	return rc;
}

int main(int argc, char **argv)
{
	struct turns flood = { .word = 8, .page_size = 4096 };
	const char *codec = NULL;
	bool is_version_6 = false;
	struct error err;

	for (int option; (option = getopt(argc, argv, "67:Bw:p:")) > 0;) {
		is_version_6 |= option == '6';
		codec = option == '7' ? optarg : codec;
		flood.big_endian |= option == 'B';
		if (option == 'w' || option == 'p')
			*(option == 'w' ? &flood.word : &flood.page_size) =
				strtoul(optarg, NULL, 10);
	}
	if (argc - optind != 3 || (flood.cpus = strtol(argv[optind], NULL, 10)) < 1)
		errx(2, "usage: flood [-6 | -7 CODEC] [-B] [-w WORD] [-p PAGE] CPUS THREADS "
			"SWITCHES > FILE");
	flood.threads = MAX(howmany(strtol(argv[optind + 1], NULL, 10), flood.cpus), 2);
	flood.switches = howmany(strtol(argv[optind + 2], NULL, 10), flood.cpus);

	AUTO(mem)
	char *header_page =
		mem_printf("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
			   "\tfield: local_t commit;\toffset:8;\tsize:%zu;\tsigned:1;\n\tfield: "
			   "char data;\toffset:%zu;\tsize:%zu;\tsigned:0;\n",
			   flood.word, 8 + flood.word, flood.page_size - 8 - flood.word);
	int64_t pages = howmany(flood.switches, turns_per_page(&flood));

	if (codec)
		write_version_7(&flood, slice_of(header_page), pages, codec);
	else if (is_version_6)
		write_version_6(&flood, slice_of(header_page), pages);
	else if (write_recording(&flood, slice_of(header_page), pages, &err) < 0)
		errx(1, "%s", err.text);
	return 0;
}
