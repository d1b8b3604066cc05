/*
 * Opens a trace.dat: version 6 or 7, of either byte order, or a spool. Opening reads what describes
 * the events and finds where they lie; common/tracefile/pages.h and note_queue.h read them.
 *
 * Error texts do not name the file: the caller puts its name before them.
 */
#pragma once

#include <stdint.h>

#include "common/base/array.h"
#include "common/base/error.h"
#include "common/tracefile/chunk.h"
#include "common/tracefile/writer.h"

struct extent {
	uint64_t offset, size;
};

struct tracefile_format {
	char *system;
	char *text; /* an event's `format` file */
};

/* The pages of one CPU in one instance. */
struct tracefile_stream {
	uint32_t instance; /* an index into `instances` */
	uint32_t cpu;
	uint32_t page_size;
	bool is_packed;
	struct extent data; /* may reach past the end of a file that is cut short */
	/* In a spool, in place of `data`. An empty one stands for what damage may have taken. */
	ARRAY(struct extent) chunks;
};

struct tracefile_buffer {
	char *name; /* "" for the top instance */
	char *clock;
};

/* Where one part of the kallsyms or cmdlines text lies, and how it is stored. */
struct tracefile_text_part {
	enum tracefile_text kind;
	enum {
		TEXT_PART_PLAIN,
		TEXT_PART_CHUNK,
		TEXT_PART_SECTION
	} form;
	struct extent extent;
};

struct tracefile {
	int fd;
	uint64_t size;
	unsigned version;
	bool big_endian;
	uint8_t long_size; /* of the recorder; header_page has the kernel's */
	uint32_t page_size;
	uint32_t cpu_count;
	enum codec codec;

	char *header_page, *header_event;
	ARRAY(struct tracefile_format) formats;
	ARRAY(struct tracefile_text_part) text_parts;
	ARRAY(struct tracefile_buffer) instances;
	ARRAY(struct tracefile_stream) streams;

	/* trace-cmd's options. Strings are NULL when absent. */
	char *clock;
	char *uname;		/* "Linux HOST RELEASE MACHINE" */
	int64_t offset_ns;	/* to add to each time */
	int64_t unix_offset_ns; /* from --date; 0 if absent */
	uint32_t tsc_multiplier, tsc_shift;
	uint64_t lost_events; /* overruns and drops in the per-CPU statistics */

	/* What only percept's recordings have. */
	unsigned format_version; /* 0 in another tool's file */
	bool is_spool;
	bool has_end;
	int64_t checkpoint;		     /* the time of the last checkpoint, or 0 */
	struct extent records;		     /* up to the end of the last whole private section */
	bool lacks_records;		     /* a finished file has fewer than it says */
	ARRAY(struct extent) notes, samples; /* whole records */
	struct damage damage;

	uint64_t metadata_bytes; /* read so far, against the limit */
};

/* `head` is a file's first bytes. */
bool tracefile_detect(struct slice head);

/* Borrows `fd`, which must be seekable, and never moves its position. */
int tracefile_open(int fd, struct tracefile **out, struct error *err);
void tracefile_free(struct tracefile *file);
DEFINE_AUTO(tracefile)

/* Appends all text of that kind, which may be none. */
int tracefile_read_text(const struct tracefile *file, enum tracefile_text kind, struct buffer *out,
			struct error *err);
