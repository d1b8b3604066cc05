/*
 * Writes a recording. It grows as a spool: trace.dat v7 metadata, then checksummed sections in the
 * order that they arrive. tracefile_finish() turns a spool, even one cut at any byte, into a
 * standard file. percept's reader takes both.
 *
 * A writer is not thread-safe; a packer is independent of it, so compression needs no lock.
 */
#pragma once

#include <stdint.h>

#include "common/base/buffer.h"
#include "common/base/cleanup.h"
#include "common/base/error.h"
#include "common/tracefile/damage.h"
#include "common/tracefile/note.h"

struct tracefile_header {
	uint32_t page_size; /* of a ring-buffer page */
	uint32_t cpu_count; /* the highest CPU number, plus 1 */
	const char *clock;
	struct slice header_page;  /* events/header_page */
	struct slice header_event; /* events/header_event */
	uint32_t format_version;   /* 0 is the first */
};

/* The trace instances whose pages a recording can hold. */
enum tracefile_instance {
	TRACEFILE_MAIN,
	TRACEFILE_CALLS,
};

enum tracefile_text {
	TRACEFILE_KALLSYMS, /* lines as in /proc/kallsyms */
	TRACEFILE_CMDLINES, /* lines of "PID NAME", for trace-cmd to name tasks */
};

/* Compresses pages. One per thread. */
struct tracefile_packer;
struct tracefile_packer *tracefile_packer_new(void);
void tracefile_packer_free(struct tracefile_packer *packer);
DEFINE_AUTO(tracefile_packer)

/* Compresses whole pages of one CPU. *chunk is valid until the packer's next call. */
int tracefile_pack(struct tracefile_packer *packer, struct slice pages, struct slice *chunk,
		   struct error *err);

struct tracefile_writer;

/* Borrows `fd`, an empty file open for reading and writing. */
int tracefile_writer_new(int fd, const struct tracefile_header *header,
			 struct tracefile_writer **out, struct error *err);
/* Borrows `fd`, a spool of `size` bytes, to add to it. */
struct tracefile_writer *tracefile_writer_resume(int fd, uint64_t size);
void tracefile_writer_free(struct tracefile_writer *writer);
DEFINE_AUTO(tracefile_writer)

/*
 * Each of these has reached the file when it returns. After a failure (-ENOSPC, say) the spool
 * ends with the last whole section, and a later, smaller one may still be added.
 */

/* An event's `format` file, at any time before a chunk that holds the event. */
int tracefile_add_format(struct tracefile_writer *writer, const char *system, struct slice format,
			 struct error *err);
int tracefile_add_chunk(struct tracefile_writer *writer, enum tracefile_instance instance,
			uint32_t cpu, struct slice chunk, struct error *err);
/* Adds to the text of that kind. */
int tracefile_add_text(struct tracefile_writer *writer, enum tracefile_text kind,
		       struct slice lines, struct error *err);
/*
 * Notes, as note_encode() has appended them to a buffer, in any order: the reader sorts them by
 * time, and keeps the file's order among equals.
 */
int tracefile_add_notes(struct tracefile_writer *writer, struct slice notes, struct error *err);
void note_encode(const struct note *note, struct buffer *out);
void note_add_varint(struct buffer *out, uint64_t value);
/* A record of common/tracefile/sample.h, as tracefile_pack() has compressed it. */
int tracefile_add_samples(struct tracefile_writer *writer, struct slice chunk, struct error *err);

/*
 * Says that every CPU's events before `ts` are now in the spool. An unfinished recording ends at
 * its last checkpoint, so that a CPU whose pages were still in memory does not seem idle.
 */
int tracefile_add_checkpoint(struct tracefile_writer *writer, int64_t ts, struct error *err);
/* Says that the recording has ended properly: the spool is whole, even if it is never finished. */
int tracefile_add_end(struct tracefile_writer *writer, struct error *err);

/* The spool's size so far. The finished file is at most a few kilobytes larger. */
uint64_t tracefile_writer_size(const struct tracefile_writer *writer);

struct tracefile_finished {
	bool had_end;		/* tracefile_add_end() was reached */
	uint64_t size;		/* of the finished file */
	uint64_t dropped_bytes; /* after the last whole section */
	struct damage damage;	/* what was skipped; the finished file warns of it */
};

/*
 * Writes the standard file for a spool to `out_fd`, front to back, so that it may be a pipe. The
 * spool is left as it is. -EALREADY: `spool_fd` is a finished recording.
 */
int tracefile_finish(int spool_fd, int out_fd, struct tracefile_finished *result,
		     struct error *err);

/* Returns when `fd` can take PIPE_BUF bytes, or with an error to give up. */
typedef int tracefile_wait(int fd, struct error *err);
/* The same, but it never blocks in a write: it calls `wait` before each. */
int tracefile_finish_paced(int spool_fd, int out_fd, tracefile_wait *wait,
			   struct tracefile_finished *result, struct error *err);
