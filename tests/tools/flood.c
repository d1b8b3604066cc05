/*
 * flood [-6] [-B] [-w WORD] [-p PAGE] CPUS THREADS SWITCHES > FILE: makes a trace.dat whose answers
 * are known. Each CPU has an equal share of the threads, which take turns: each runs for 10 us,
 * wakes the next 2 us before the end, and sleeps.
 *
 * It is one of percept's own recordings; or with -6 a version 6 file, which may be big-endian (-B),
 * and have other sizes of word and page.
 */
#include <err.h>
#include <stdio.h>
#include <sys/param.h>

#include "common/mem.h"
#include "common/tracefile/encoder.h"
#include "common/tracefile/layout.h"
#include "common/tracefile/writer.h"

#define TURN_NS 10000
#define LEAD_NS 2000
#define START_NS 1000000000
#define FIRST_TID 1000
#define BATCH_PAGES 64
#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"
#define COMMON                                                            \
	"format:\n" FIELD("unsigned short common_type", 0, 2)             \
		FIELD("unsigned char common_flags", 2, 1)                 \
			FIELD("unsigned char common_preempt_count", 3, 1) \
				FIELD("int common_pid", 4, 4) "\n"

static const char *const formats[] = {
	"name: sched_switch\nID: 300\n" COMMON FIELD("char prev_comm[16]", 8, 16) FIELD(
		"pid_t prev_pid", 24, 4) FIELD("int prev_prio", 28, 4) FIELD("int prev_state", 32,
									     4)
		FIELD("char next_comm[16]", 36, 16) FIELD("pid_t next_pid", 52, 4) FIELD(
			"int next_prio", 56,
			4) "\nprint fmt: \"prev_pid=%d prev_state=%s next_pid=%d\", REC->prev_pid, "
			   "REC->prev_state ? __print_flags(REC->prev_state, \"|\", "
			   "{ 0x0001, \"S\" }, { 0x0002, \"D\" }) : \"R\", REC->next_pid\n",
	"name: sched_waking\nID: 301\n" COMMON FIELD("char comm[16]", 8, 16)
		FIELD("pid_t pid", 24, 4) FIELD("int prio", 28, 4)
			FIELD("int target_cpu", 32, 4) "\nprint fmt: \"pid=%d\", REC->pid\n",
};

struct flood {
	bool is_version_6, big_endian;
	size_t word, page_size;
	int64_t cpus, threads, switches; /* the last two for each CPU */
};

static void add_name(struct encoder *out, int64_t tid)
{
	char name[16] = "";

	snprintf(name, sizeof(name), "task-%d", (int)(tid % 1000));
	encoder_bytes(out, (struct slice){ name, sizeof(name) });
}

static void add_head(struct encoder *out, uint32_t bytes, uint32_t delta_ns, int id, int64_t tid)
{
	encoder_number(out,
		       out->big_endian ? bytes / 4 << 27 | delta_ns : delta_ns << 5 | bytes / 4, 4);
	encoder_number(out, id, 2);
	encoder_number(out, 0, 2);
	encoder_number(out, tid, 4);
}

static void add_turn(const struct flood *flood, struct encoder *out, int64_t cpu, int64_t turn)
{
	int64_t first = FIRST_TID + cpu * flood->threads, tid = first + turn % flood->threads,
		next = first + (turn + 1) % flood->threads;
	const int64_t waking[] = { next, 120, cpu }, leaving[] = { tid, 120, 1 };

	add_head(out, 36, TURN_NS - LEAD_NS, 301, tid);
	add_name(out, next);
	for (size_t i = 0; i < 3; i++)
		encoder_number(out, waking[i], 4);
	add_head(out, 60, LEAD_NS, 300, tid);
	add_name(out, tid);
	for (size_t i = 0; i < 3; i++)
		encoder_number(out, leaving[i], 4);
	add_name(out, next);
	encoder_number(out, next, 4);
	encoder_number(out, 120, 4);
}

static int64_t turns_per_page(const struct flood *flood)
{
	return (int64_t)(flood->page_size - 8 - flood->word) / (40 + 64);
}

static void add_page(const struct flood *flood, struct encoder *out, int64_t cpu, int64_t page)
{
	int64_t first = page * turns_per_page(flood),
		end = MIN(first + turns_per_page(flood), flood->switches);
	size_t start = out->bytes.size;

	encoder_number(out, START_NS + cpu + first * TURN_NS, 8);
	encoder_number(out, (end - first) * (40 + 64), flood->word);
	for (int64_t turn = first; turn < end; turn++)
		add_turn(flood, out, cpu, turn);
	while (out->bytes.size < start + flood->page_size)
		buffer_add_char(&out->bytes, 0);
}

static void write_version_6(const struct flood *flood, struct slice header_page, int64_t pages)
{
	AUTO(encoder) struct encoder out = { .big_endian = flood->big_endian };

	encoder_string(&out, TRACEFILE_MAGIC "6");
	encoder_number(&out, flood->big_endian, 1);
	encoder_number(&out, flood->word, 1);
	encoder_number(&out, flood->page_size, 4);
	encoder_string(&out, "header_page");
	encoder_sized(&out, header_page, 8);
	encoder_string(&out, "header_event");
	encoder_sized(&out, slice_of("\n"), 8);
	encoder_number(&out, 0, 4);
	encoder_number(&out, 1, 4);
	encoder_string(&out, "sched");
	encoder_number(&out, LENGTH_OF(formats), 4);
	for (size_t i = 0; i < LENGTH_OF(formats); i++)
		encoder_sized(&out, slice_of(formats[i]), 8);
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
		add_page(flood, &out, page / pages, page % pages);
		fwrite(out.bytes.data, 1, out.bytes.size, stdout);
		buffer_truncate(&out.bytes, 0);
	}
}

static int write_recording(const struct flood *flood, struct slice header_page, int64_t pages,
			   struct error *err)
{
	const struct tracefile_header header = { flood->page_size, flood->cpus, "mono", header_page,
						 slice_of("\n") };
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();
	AUTO(tracefile_writer) struct tracefile_writer *writer = NULL;
	AUTO(encoder) struct encoder out = { .big_endian = HOST_IS_BIG_ENDIAN };
	FILE *spool = tmpfile();
	struct slice chunk;
	int rc = tracefile_writer_new(fileno(spool), &header, &writer, err);

	for (size_t i = 0; i < LENGTH_OF(formats) && rc == 0; i++)
		rc = tracefile_add_format(writer, "sched", slice_of(formats[i]), err);
	for (int64_t page = 0; page < flood->cpus * pages && rc == 0; page++) {
		add_page(flood, &out, page / pages, page % pages);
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
	struct flood flood = { .word = 8, .page_size = 4096 };
	struct error err;

	for (int option; (option = getopt(argc, argv, "6Bw:p:")) > 0;) {
		flood.is_version_6 |= option == '6';
		flood.big_endian |= option == 'B';
		if (option == 'w' || option == 'p')
			*(option == 'w' ? &flood.word : &flood.page_size) =
				strtoul(optarg, NULL, 10);
	}
	if (argc - optind != 3 || (flood.cpus = strtol(argv[optind], NULL, 10)) < 1)
		errx(2, "usage: flood [-6] [-B] [-w WORD] [-p PAGE] CPUS THREADS SWITCHES > FILE");
	flood.threads = MAX(howmany(strtol(argv[optind + 1], NULL, 10), flood.cpus), 2);
	flood.switches = howmany(strtol(argv[optind + 2], NULL, 10), flood.cpus);

	AUTO(mem)
	char *header_page =
		mem_printf("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
			   "\tfield: local_t commit;\toffset:8;\tsize:%zu;\tsigned:1;\n\tfield: "
			   "char data;\toffset:%zu;\tsize:%zu;\tsigned:0;\n",
			   flood.word, 8 + flood.word, flood.page_size - 8 - flood.word);
	int64_t pages = howmany(flood.switches, turns_per_page(&flood));

	if (flood.is_version_6)
		write_version_6(&flood, slice_of(header_page), pages);
	else if (write_recording(&flood, slice_of(header_page), pages, &err) < 0)
		errx(1, "%s", err.text);
	return 0;
}
