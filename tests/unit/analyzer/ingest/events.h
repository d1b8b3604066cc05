/*
 * Events as short text, for comparison. An event is its type and the fields that its JSON line has
 * for that type (docs/jsonl.md), with no quotes or commas: "waking target_tid:9 name:cc".
 */
#pragma once

#include "analyzer/ingest/reorder_buffer.h"
#include "tests/unit/common/bytes.h"

#define ASSERT_EVENT(event, expected) assert_event(event, expected, __FILE__, __LINE__)
void assert_event(const struct event *event, const char *expected, const char *file, int line);

/* Appends a line. A timed event's starts with its time, and "@CPU" if it has one. */
void events_add_line(struct buffer *out, const struct event *event);

/* Empties the buffer, and compares a line for each of its events. */
void events_expect_buffered(struct reorder_buffer *reorder, const char *expected);

struct trace_text {
	struct buffer timed;   /* a line for each event that has a time */
	struct buffer untimed; /* and for each fact, warning and count */
	struct buffer error;   /* "TEXT; REMEDY", if reading failed */
};

/* Reads a whole trace of any format, under the name "input". */
struct trace_text trace_text_read(struct slice bytes);
void trace_text_cleanup(struct trace_text *trace);

/* The trace reads without an error, and has just these timed events. */
void trace_expect_events(struct slice bytes, const char *expected);
/* The trace reads without an error, and its untimed events have this text among them. */
void trace_expect_untimed(struct slice bytes, const char *part);
void trace_expect_error(struct slice bytes, const char *part);
