/* Writes a perf.data, with the structures of <linux/perf_event.h> as a 64-bit kernel fills them. */
#pragma once

#include <linux/perf_event.h>

#include "common/base/array.h"
#include "common/tracefile/encoder.h"

/* The tracepoints of perf_writer_sched(), by their events' indexes. */
enum {
	WRITER_SWITCH,
	WRITER_WAKING,
};

/* The places of bit fields in struct perf_event_attr. */
enum {
	WRITER_INHERIT = 1 << 1,
	WRITER_MMAP = 1 << 8,
	WRITER_FREQ = 1 << 10,
	WRITER_ENABLE_ON_EXEC = 1 << 12,
	WRITER_CONTEXT_SWITCH = 1 << 26,
	WRITER_WRITE_BACKWARD = 1 << 27,
};

struct writer_attr {
	uint32_t type;
	uint64_t config, period, flags;
};

/* Set what is wanted of the first four, and zero the rest. */
struct perf_writer {
	bool big_endian, is_piped;
	uint32_t packed_type;  /* 81 or 83: compress the records into pieces of that type */
	const char *arguments; /* perf's own, with spaces between */

	ARRAY(struct writer_attr) attrs;
	struct encoder formats, records;
	uint32_t format_count;
};

/* Where and when a record is written. */
struct writer_place {
	uint64_t ts;
	uint32_t cpu;
	int32_t pid, tid;
};

#define AT(ts, cpu, pid, tid) ((struct writer_place){ ts, cpu, pid, tid })

void perf_writer_cleanup(struct perf_writer *writer);
/* Yields the event's index. */
size_t perf_writer_attr(struct perf_writer *writer, struct writer_attr attr);
void perf_writer_format(struct perf_writer *writer, const char *text);
/* Adds sched_switch and sched_waking, as the first events. */
void perf_writer_sched(struct perf_writer *writer, uint64_t flags);

/* `chain` ends with a 0, and may be NULL. */
void perf_writer_sample(struct perf_writer *writer, size_t attr, struct writer_place at,
			const uint64_t *chain, struct slice raw);
/* `state` is 0 for R, 1 for S, 2 for D and 0x20 for Z. */
void perf_writer_switch(struct perf_writer *writer, struct writer_place at, uint64_t state,
			int32_t next, const uint64_t *chain);
/* `kernel_tid` is the waker's, and `flags` are common_flags. */
void perf_writer_waking(struct perf_writer *writer, struct writer_place at, int32_t kernel_tid,
			uint8_t flags, int32_t target);

/* These tell of the task in `at`; a fork, of its child. */
void perf_writer_comm(struct perf_writer *writer, struct writer_place at, uint16_t misc,
		      const char *name);
void perf_writer_fork(struct perf_writer *writer, struct writer_place at, int32_t pid, int32_t tid);
void perf_writer_exit(struct perf_writer *writer, struct writer_place at);
/* 64 KB from `start`, at the file's offset 0x1000. The pid -1 is the kernel. */
void perf_writer_mmap(struct perf_writer *writer, struct writer_place at, uint64_t start,
		      struct slice build_id, const char *path);
/* `other` is the other task of a CPU-wide record; with -1 it is a task's own record. */
void perf_writer_switch_record(struct perf_writer *writer, struct writer_place at, uint16_t misc,
			       int32_t other);
void perf_writer_lost(struct perf_writer *writer, struct writer_place at, uint64_t count);
void perf_writer_lost_samples(struct perf_writer *writer, uint64_t count);
void perf_writer_end_round(struct perf_writer *writer);

/* The whole file, from a machine named "generated" with two CPUs. */
struct buffer perf_writer_finish(const struct perf_writer *writer);
