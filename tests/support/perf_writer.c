#include "tests/support/perf_writer.h"

#include <zstd.h>

#define ATTR_BYTES 128
#define HEADER_BYTES 104
#define FIRST_ID 100
#define SAMPLE_ID_ALL (1 << 18)
#define SAMPLE_FIELDS                                                                   \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW)
/* So small that records span pieces. */
#define PIECE_BYTES 200

#define COMMON_FIELDS                                                                   \
	"format:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n" \
	"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"          \
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"

static const unsigned features[] = { 1, 3, 4, 7, 11 };

void perf_writer_cleanup(struct perf_writer *writer)
{
	free(writer->attrs.items);
	encoder_cleanup(&writer->formats);
	encoder_cleanup(&writer->records);
}

size_t perf_writer_attr(struct perf_writer *writer, struct writer_attr attr)
{
	*ARRAY_PUSH(writer->attrs) = attr;
	return writer->attrs.count - 1;
}

void perf_writer_format(struct perf_writer *writer, const char *text)
{
	writer->formats.big_endian = writer->big_endian;
	encoder_sized(&writer->formats, slice_of(text), 8);
	writer->format_count++;
}

void perf_writer_sched(struct perf_writer *writer, uint64_t flags)
{
	perf_writer_attr(writer, (struct writer_attr){ PERF_TYPE_TRACEPOINT, 1, 1, flags });
	perf_writer_attr(writer, (struct writer_attr){ PERF_TYPE_TRACEPOINT, 2, 1, flags });
	perf_writer_format(writer, "name: sched_switch\nID: 1\n" COMMON_FIELDS
				   "\tfield:pid_t prev_pid;\toffset:8;\tsize:4;\tsigned:1;\n"
				   "\tfield:pid_t next_pid;\toffset:12;\tsize:4;\tsigned:1;\n"
				   "\tfield:long prev_state;\toffset:16;\tsize:8;\tsigned:1;\n\n"
				   "print fmt: \"\", { 1, \"S\" }, { 2, \"D\" }, { 32, \"Z\" }\n");
	perf_writer_format(writer, "name: sched_waking\nID: 2\n" COMMON_FIELDS
				   "\tfield:pid_t pid;\toffset:8;\tsize:4;\tsigned:1;\n");
}

static size_t begin_record(struct encoder *out, uint32_t type, uint16_t misc)
{
	encoder_number(out, type, 4);
	encoder_number(out, misc, 2);
	encoder_number(out, 0, 2);
	return out->bytes.size - 8;
}

static void pad(struct encoder *out, size_t start, size_t multiple)
{
	while ((out->bytes.size - start) % multiple)
		encoder_number(out, 0, 1);
}

static void end_record(struct encoder *out, size_t start)
{
	store_number(out->bytes.data + start + 6, out->bytes.size - start, 2, out->big_endian);
}

static size_t begin(struct perf_writer *writer, uint32_t type, uint16_t misc)
{
	writer->records.big_endian = writer->big_endian;
	return begin_record(&writer->records, type, misc);
}

static void add_pair(struct encoder *out, uint32_t first, uint32_t second)
{
	encoder_number(out, first, 4);
	encoder_number(out, second, 4);
}

static void add_place(struct encoder *out, struct writer_place at)
{
	add_pair(out, at.pid, at.tid);
	encoder_number(out, at.ts, 8);
	add_pair(out, at.cpu, 0);
}

static void end_with_trailer(struct perf_writer *writer, size_t start, struct writer_place at)
{
	pad(&writer->records, start, 8);
	add_place(&writer->records, at);
	encoder_number(&writer->records, at.ts ? FIRST_ID : 0, 8);
	end_record(&writer->records, start);
}

void perf_writer_sample(struct perf_writer *writer, size_t attr, struct writer_place at,
			const uint64_t *chain, struct slice raw)
{
	struct encoder *out = &writer->records;
	size_t start = begin(writer, PERF_RECORD_SAMPLE,
			     raw.size ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	size_t depth = 0;

	while (chain && chain[depth])
		depth++;
	encoder_number(out, FIRST_ID + attr, 8);
	encoder_number(out, 0, 8);
	add_place(out, at);
	encoder_number(out, 1, 8);
	encoder_number(out, depth, 8);
	for (size_t i = 0; i < depth; i++)
		encoder_number(out, chain[i], 8);
	encoder_number(out, (raw.size + 4 + 7) / 8 * 8 - 4, 4);
	encoder_bytes(out, raw);
	pad(out, start, 8);
	end_record(out, start);
}

static struct encoder begin_raw(const struct perf_writer *writer, uint16_t id, uint8_t flags,
				int32_t tid)
{
	struct encoder raw = { .big_endian = writer->big_endian };

	encoder_number(&raw, id, 2);
	encoder_number(&raw, flags, 1);
	encoder_number(&raw, 0, 1);
	encoder_number(&raw, tid, 4);
	return raw;
}

void perf_writer_switch(struct perf_writer *writer, struct writer_place at, uint64_t state,
			int32_t next, const uint64_t *chain)
{
	AUTO(encoder) struct encoder raw = begin_raw(writer, 1, 1, at.tid);

	add_pair(&raw, at.tid, next);
	encoder_number(&raw, state, 8);
	perf_writer_sample(writer, WRITER_SWITCH, at, chain, buffer_slice(&raw.bytes));
}

void perf_writer_waking(struct perf_writer *writer, struct writer_place at, int32_t kernel_tid,
			uint8_t flags, int32_t target)
{
	AUTO(encoder) struct encoder raw = begin_raw(writer, 2, flags, kernel_tid);

	encoder_number(&raw, target, 4);
	perf_writer_sample(writer, WRITER_WAKING, at, NULL, buffer_slice(&raw.bytes));
}

void perf_writer_comm(struct perf_writer *writer, struct writer_place at, uint16_t misc,
		      const char *name)
{
	size_t start = begin(writer, PERF_RECORD_COMM, misc);

	add_pair(&writer->records, at.pid, at.tid);
	encoder_string(&writer->records, name);
	end_with_trailer(writer, start, at);
}

static void add_task(struct perf_writer *writer, uint32_t type, struct writer_place at, int32_t pid,
		     int32_t tid)
{
	size_t start = begin(writer, type, 0);

	add_pair(&writer->records, pid, at.pid);
	add_pair(&writer->records, tid, at.tid);
	encoder_number(&writer->records, at.ts, 8);
	end_with_trailer(writer, start, at);
}

void perf_writer_fork(struct perf_writer *writer, struct writer_place at, int32_t pid, int32_t tid)
{
	add_task(writer, PERF_RECORD_FORK, at, pid, tid);
}

void perf_writer_exit(struct perf_writer *writer, struct writer_place at)
{
	add_task(writer, PERF_RECORD_EXIT, at, at.pid, at.tid);
}

void perf_writer_mmap(struct perf_writer *writer, struct writer_place at, uint64_t start,
		      struct slice build_id, const char *path)
{
	struct encoder *out = &writer->records;
	size_t record =
		begin(writer, PERF_RECORD_MMAP2,
		      (at.pid < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) | 1 << 14);

	add_pair(out, at.pid, at.tid);
	encoder_number(out, start, 8);
	encoder_number(out, 0x10000, 8);
	encoder_number(out, at.pid < 0 ? start : 0x1000, 8);
	encoder_number(out, build_id.size, 1);
	encoder_number(out, 0, 3);
	encoder_bytes(out, build_id);
	pad(out, record, 64);
	add_pair(out, 5, 2);
	encoder_string(out, path);
	end_with_trailer(writer, record, at);
}

void perf_writer_switch_record(struct perf_writer *writer, struct writer_place at, uint16_t misc,
			       int32_t other)
{
	size_t start =
		begin(writer, other < 0 ? PERF_RECORD_SWITCH : PERF_RECORD_SWITCH_CPU_WIDE, misc);

	if (other >= 0)
		add_pair(&writer->records, other, other);
	end_with_trailer(writer, start, at);
}

void perf_writer_lost(struct perf_writer *writer, struct writer_place at, uint64_t count)
{
	size_t start = begin(writer, PERF_RECORD_LOST, 0);

	encoder_number(&writer->records, FIRST_ID, 8);
	encoder_number(&writer->records, count, 8);
	end_with_trailer(writer, start, at);
}

void perf_writer_lost_samples(struct perf_writer *writer, uint64_t count)
{
	size_t start = begin(writer, PERF_RECORD_LOST_SAMPLES, 0);

	encoder_number(&writer->records, count, 8);
	end_with_trailer(writer, start, AT(0, 0, 0, 0));
}

void perf_writer_end_round(struct perf_writer *writer)
{
	end_record(&writer->records, begin(writer, 68, 0));
}

static void add_attr(struct encoder *out, const struct writer_attr *attr)
{
	size_t start = out->bytes.size;
	uint64_t flags = 0;

	for (unsigned bit = 0; bit < 64; bit++)
		flags |= ((attr->flags | SAMPLE_ID_ALL) >> bit & 1)
			 << (out->big_endian ? 63 - bit : bit);
	add_pair(out, attr->type, ATTR_BYTES);
	encoder_number(out, attr->config, 8);
	encoder_number(out, attr->period, 8);
	encoder_number(out, SAMPLE_FIELDS, 8);
	encoder_number(out, 0, 8);
	encoder_number(out, flags, 8);
	pad(out, start, ATTR_BYTES);
}

static void add_tracing_data(struct encoder *out, const struct perf_writer *writer)
{
	encoder_string(out, "\x17\x08\x44tracing0.6");
	encoder_number(out, writer->big_endian, 1);
	encoder_number(out, 8, 1);
	encoder_number(out, 4096, 4);
	encoder_string(out, "header_page");
	encoder_number(out, 0, 8);
	encoder_string(out, "header_event");
	encoder_number(out, 0, 8);
	add_pair(out, 0, 1); /* none of ftrace's own formats, and one system */
	encoder_string(out, "sched");
	encoder_number(out, writer->format_count, 4);
	encoder_bytes(out, buffer_slice(&writer->formats.bytes));
	add_pair(out, 0, 0); /* no kallsyms, no printk formats */
	encoder_number(out, 0, 8);
}

static void add_text(struct encoder *out, const char *text, size_t size)
{
	size_t start = out->bytes.size + 4;

	encoder_number(out, size / 8 * 8 + 8, 4);
	encoder_bytes(out, (struct slice){ text, size });
	encoder_number(out, 0, 1);
	pad(out, start, 8);
}

static void add_feature(struct encoder *out, const struct perf_writer *writer, unsigned feature)
{
	const char *words = writer->arguments ? writer->arguments : "perf record";
	uint32_t count = 1;

	if (feature == 1) {
		add_tracing_data(out, writer);
	} else if (feature == 3 || feature == 4) {
		const char *text = feature == 3 ? "generated" : "6.1.0";

		add_text(out, text, strlen(text));
	} else if (feature == 7) {
		add_pair(out, 2, 2);
	} else {
		for (const char *at = words; *at; at++)
			count += *at == ' ';
		encoder_number(out, count, 4);
		for (const char *at = words; count--; at += strcspn(at, " ") + 1)
			add_text(out, at, strcspn(at, " "));
	}
}

static void add_records(struct encoder *out, const struct perf_writer *writer)
{
	struct slice plain = buffer_slice(&writer->records.bytes);

	if (!writer->packed_type) {
		encoder_bytes(out, plain);
		return;
	}

	AUTO(mem) char *packed = mem_new(ZSTD_compressBound(plain.size), 1);
	size_t size =
		ZSTD_compress(packed, ZSTD_compressBound(plain.size), plain.data, plain.size, 1);

	for (size_t at = 0; at < size; at += PIECE_BYTES) {
		struct slice piece = { packed + at, MIN(size - at, PIECE_BYTES) };
		size_t start = begin_record(out, writer->packed_type, 0);

		if (writer->packed_type == 83)
			encoder_number(out, piece.size, 8);
		encoder_bytes(out, piece);
		pad(out, start, writer->packed_type == 83 ? 8 : 1);
		end_record(out, start);
	}
}

static void finish_pipe(struct encoder *out, const struct perf_writer *writer)
{
	encoder_number(out, 16, 8);
	for (size_t i = 0; i < writer->attrs.count; i++) {
		size_t start = begin_record(out, 64, 0);

		add_attr(out, &writer->attrs.items[i]);
		encoder_number(out, FIRST_ID + i, 8);
		end_record(out, start);
	}
	for (size_t i = 1; i < LENGTH_OF(features); i++) {
		size_t start = begin_record(out, 80, 0);

		encoder_number(out, features[i], 8);
		add_feature(out, writer, features[i]);
		end_record(out, start);
	}

	size_t start = begin_record(out, 66, 0);

	add_pair(out, 0, 0);
	end_record(out, start);
	add_tracing_data(out, writer);
	pad(out, start, 8);
	store_number(out->bytes.data + start + 8, out->bytes.size - start - 16, 4, out->big_endian);
	add_records(out, writer);
}

static void set_section(struct encoder *out, size_t entry, size_t start)
{
	store_number(out->bytes.data + entry, start, 8, out->big_endian);
	store_number(out->bytes.data + entry + 8, out->bytes.size - start, 8, out->big_endian);
}

static void finish_file(struct encoder *out, const struct perf_writer *writer)
{
	uint64_t bitmap = 0;

	encoder_number(out, HEADER_BYTES, 8);
	encoder_number(out, ATTR_BYTES + 16, 8);
	pad(out, 0, HEADER_BYTES);
	for (size_t i = 0; i < writer->attrs.count; i++)
		encoder_number(out, FIRST_ID + i, 8);

	size_t start = out->bytes.size;

	for (size_t i = 0; i < writer->attrs.count; i++) {
		add_attr(out, &writer->attrs.items[i]);
		encoder_number(out, HEADER_BYTES + 8 * i, 8);
		encoder_number(out, 8, 8);
	}
	set_section(out, 24, start);
	start = out->bytes.size;
	add_records(out, writer);
	set_section(out, 40, start);

	size_t table = out->bytes.size;

	for (size_t i = 0; i < 2 * LENGTH_OF(features); i++)
		encoder_number(out, 0, 8);
	for (size_t i = 0; i < LENGTH_OF(features); i++) {
		start = out->bytes.size;
		add_feature(out, writer, features[i]);
		set_section(out, table + 16 * i, start);
		bitmap |= 1ULL << features[i];
	}
	store_number(out->bytes.data + 72, bitmap, 8, out->big_endian);
}

struct buffer perf_writer_finish(const struct perf_writer *writer)
{
	struct encoder out = { .big_endian = writer->big_endian };

	encoder_bytes(&out, slice_of(writer->big_endian ? "2ELIFREP" : "PERFILE2"));
	if (writer->is_piped)
		finish_pipe(&out, writer);
	else
		finish_file(&out, writer);
	return out.bytes;
}
