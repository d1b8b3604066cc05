/* The numbers of trace.dat, and of percept's additions to it. docs/format.md has the layout. */
#pragma once

#include <endian.h>

#define TRACEFILE_MAGIC "\x17\x08\x44tracing"
#define TRACEFILE_MAGIC_BYTES 10
/* A file has the lowest version that reads it rightly. */
#define TRACEFILE_FORMAT_FIRST 1
#define TRACEFILE_FORMAT_SCOPE_ONLY 2 /* see FACT_SCOPE_ONLY */
#define TRACEFILE_FORMAT_VERSION 2    /* the newest */
#define TRACEFILE_CALLS_NAME "calls"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER == __BIG_ENDIAN)

/* Limits, far above real use. A file past one is refused. */
#define TRACEFILE_MAX_SECTION_MB 64
#define TRACEFILE_MAX_SECTION ((uint64_t)TRACEFILE_MAX_SECTION_MB << 20)
#define TRACEFILE_MIN_PAGE 512
#define TRACEFILE_MAX_PAGE (1 << 24)
#define TRACEFILE_MAX_STREAMS 32768 /* pairs of an instance and a CPU */
#define TRACEFILE_MAX_FORMATS 65536

#define SECTION_HEADER_BYTES 16
#define SECTION_IS_COMPRESSED 1
#define CHUNK_HEADER_BYTES 8
#define RECORD_CHECKSUM_BYTES 4

/* Options and sections share their ids: an option gives the offset of its section. */
enum layout_id {
	ID_OPTIONS = 0, /* as an option: the end of the list */
	ID_DATE = 1,
	ID_CPU_STATS = 2,
	ID_BUFFER = 3,
	ID_CLOCK = 4,
	ID_UNAME = 5,
	ID_TIME_OFFSET = 7,
	ID_CPU_COUNT = 8,
	ID_TSC_TO_NS = 14,
	ID_STRINGS = 15,
	ID_HEADERS = 16,
	ID_FTRACE_FORMATS = 17,
	ID_EVENT_FORMATS = 18,
	ID_KALLSYMS = 19,
	ID_CMDLINES = 21,
	ID_LATENCY = 22,

	/* The option that marks a file as ours. */
	ID_PERCEPT = 0x5000,
	/* Records: private sections that start with a checksum. */
	ID_RECORD_FORMAT,
	ID_RECORD_CHUNK,
	ID_RECORD_KALLSYMS,
	ID_RECORD_CMDLINES,
	ID_RECORD_NOTES,
	ID_RECORD_CHECKPOINT,
	ID_RECORD_END,
	ID_RECORD_SAMPLES,
	ID_RECORD_LAST = 0x50ff, /* the ids up to this are kept for later releases */
};
