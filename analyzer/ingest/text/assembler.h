/*
 * Makes events of a trace's lines. Most events are one line, and go straight into the reorder
 * buffer. The others are held open until a line comes that is not theirs:
 *
 *     ls-7 [002] 5.1: bprint: fig: cpu=0             free text, which may go on
 *      gid=4
 *     ls-7 [002] 5.2: <stack trace>                  a function on each following line
 *      => schedule
 *     ls-7 [002] 5.3: sched_waking: comm=two         a name with a newline in it
 *     lines pid=9 prio=120 target_cpu=001
 */
#pragma once

#include "analyzer/ingest/task_state.h"
#include "analyzer/ingest/text/event_names.h"
#include "analyzer/ingest/text/notices.h"
#include "analyzer/ingest/text/rejects.h"
#include "common/tracefile/marker.h"

/* The most text that one event may have, on one line or on several. */
#define ASSEMBLER_MAX_BYTES 65536

/* An event that may go on in the next line. */
struct open_event {
	const struct body_kind *kind; /* NULL: none is open */
	struct event_name *name;      /* NULL for perf's stacks, which are no events of their own */
	struct columns columns;	      /* without its slices */
	struct buffer body;
	struct buffer first_line;
	int64_t line_number, line_count;
};

/* Set the three pointers, which it borrows, and zero the rest. */
struct assembler {
	struct reorder_buffer *reorder; /* takes the events */
	struct notices *notices;	/* takes the losses */
	struct rejects *rejects;	/* takes the lines that are part of no event */

	bool has_events, has_switches;
	struct event_names names;
	/* A switch's state is only observed here. Decode it when it leaves the reorder buffer. */
	struct state_evidence states;
	struct marker_reader markers;

	int64_t line_number;
	struct columns last_columns;
	struct open_event open;
	/* Short lines that may be the start of the task's name on the next line. */
	struct buffer fragments;
	int64_t fragments_from;
};

void assembler_cleanup(struct assembler *assembler);

/* Takes a line that begins an event. Both functions copy what they keep of a line. */
void assembler_add_event_line(struct assembler *assembler, int64_t number, struct slice line,
			      const struct columns *columns);
/* Takes a line with no columns: part of the event before it or after it, or else a reject. */
void assembler_add_other_line(struct assembler *assembler, int64_t number, struct slice line);
/* Ends the open event, if there is one. Call it before a notice, and after the last line. */
void assembler_flush(struct assembler *assembler);
