/*
 * The kernel's records in a perf.data. Their layout depends on the attributes of the perf event
 * that wrote them: see perf_event_open(2).
 */
#pragma once

#include <linux/perf_event.h>

#include "common/base/array.h"
#include "common/base/cursor.h"
#include "common/base/idmap.h"

#define PERF_HEADER_BYTES 8
#define PERF_MAX_ATTRS 4096
#define PERF_MAX_IDS (1 << 22)

/* The records that the perf tool adds to the kernel's. */
enum perfdata_tool_record {
	PERF_TOOL_ATTR = 64,
	PERF_TOOL_TRACING_DATA = 66,
	PERF_TOOL_BUILD_ID = 67,
	PERF_TOOL_FINISHED_ROUND = 68,
	PERF_TOOL_AUXTRACE = 71,
	PERF_TOOL_THREAD_MAP = 73,
	PERF_TOOL_FEATURE = 80,
	PERF_TOOL_COMPRESSED = 81,
	PERF_TOOL_COMPRESSED_PADDED = 83,
};

struct perfdata_attr {
	uint32_t type;
	uint64_t config, sample_type, read_format;
	uint64_t period; /* or the frequency, in Hz */
	int32_t clock;	 /* as for clock_gettime(); -1 is perf's own */
	bool is_frequency, is_inherited, starts_at_exec, is_overwritten;
	bool has_trailers; /* records other than samples end with a time and a CPU */
	bool reports_mappings, reports_switches;
};

/* A zeroed one is empty. */
struct perfdata_attrs {
	ARRAY(struct perfdata_attr) list;
	struct idmap by_id; /* the index, plus 1 */
	bool big_endian;
};

/* What a record lacks is 0, or -1 for a task or a CPU. It borrows from the record's bytes. */
struct perfdata_record {
	uint32_t type;
	uint16_t misc;
	const struct perfdata_attr *attr;
	int64_t ts;	  /* 0 in what perf has read from /proc */
	int32_t pid, tid; /* of the task on the CPU */
	int32_t cpu;
	size_t used_bytes; /* only so many of the first bytes are needed to parse it again */

	struct cursor body; /* of any record but a sample */

	uint64_t address, period;
	struct cursor chain; /* addresses and PERF_CONTEXT_* markers, 8 bytes each */
	struct slice raw;    /* a tracepoint's record */
};

/* What a mapping tells of its file: a build id, or else an inode. The rest is 0. */
struct perfdata_file_id {
	uint64_t inode, generation;
	uint32_t build_id_size;
	char build_id[20];
};

/* A PERF_RECORD_MMAP or PERF_RECORD_MMAP2. */
struct perfdata_mapping {
	uint64_t start, length, offset;
	struct slice path;
	struct perfdata_file_id id;
};

void perfdata_attrs_cleanup(struct perfdata_attrs *attrs);
/* Takes a struct perf_event_attr and its ids. False if it is too short, or beyond the limits. */
bool perfdata_attrs_add(struct perfdata_attrs *attrs, struct slice attr, struct slice ids);

/* Takes one of the kernel's records, with its header. False if it is damaged. */
bool perfdata_record_parse(const struct perfdata_attrs *attrs, struct slice bytes,
			   struct perfdata_record *out);
/* False if the record is damaged, or maps no code. */
bool perfdata_record_mapping(const struct perfdata_record *record, struct perfdata_mapping *out);
