/*
 * percept's own lines in trace_marker. Each is one line of text that starts with "percept: ", so
 * trace-cmd shows it. The kernel stamps it with the writer's global tid, which is how a process in
 * a pid namespace is found.
 */
#pragma once

#include <stdint.h>

#include "common/base/buffer.h"

/* A mark's text and its data may each be this long. */
#define MARKER_MAX_BYTES 4096

enum marker_kind {
	MARKER_START,
	MARKER_STOP,
	MARKER_USER,	/* percept mark */
	MARKER_COMMAND, /* written by run's child just before exec: NOTE_ROLE_COMMAND */
	MARKER_SELF,	/* written by one of percept's processes: NOTE_ROLE_SELF */
};

struct marker {
	enum marker_kind kind;
	int32_t tid;	   /* MARKER_USER: who asked for it; 0 if that is the writer or not known */
	struct slice text; /* any bytes */
	struct slice data; /* any bytes; .data is NULL for none */
};

/*
 * Appends the marker's lines, each ending in a newline and short enough for any kernel. A long
 * mark takes several. Give each to one write(), in order, from one thread.
 */
void marker_format(const struct marker *marker, struct buffer *lines);

/* How many threads may be in the middle of a long mark at once. */
#define MARKER_MAX_WRITERS 16

/* Reads lines back, and joins a long mark's parts. A zeroed one is ready. */
struct marker_reader {
	struct marker_parts {
		int32_t writer;
		uint32_t seen; /* 0: the slot is free */
		struct buffer body;
	} parts[MARKER_MAX_WRITERS];
	unsigned evictions;
	struct buffer plain;
};

enum marker_line {
	MARKER_LINE_FOREIGN, /* not one of percept's lines */
	MARKER_LINE_PARTIAL, /* the marker has more lines to come */
	MARKER_LINE_BROKEN,  /* a part whose earlier ones were lost */
	MARKER_LINE_WHOLE,
};

/*
 * Takes one line, with or without its newline, and the tid that wrote it. On MARKER_LINE_WHOLE,
 * *out is valid until the next call.
 */
enum marker_line marker_read(struct marker_reader *reader, int32_t writer, struct slice line,
			     struct marker *out);
/* For AUTO(marker_reader). */
void marker_reader_cleanup(struct marker_reader *reader);
