/* The lines that are not events: headers, comments, and notices of lost events. */
#pragma once

#include "analyzer/ingest/reorder_buffer.h"
#include "analyzer/ingest/text/columns.h"
#include "common/base/cpulist.h"

/* What such lines have said so far. It starts as zero. */
struct notices {
	bool from_kernel, from_trace_cmd;
	bool function_graph;
	bool overrun; /* the oldest events were overwritten, so CPUs begin at different times */
	int64_t cpu_count;
	struct cpulist seen;
	struct cpulist has_loss;
	int64_t lost[MAX_CPUS]; /* for the CPUs in `has_loss`: a count, or EVENT_UNKNOWN */
};

/* Tells an event that was commented out from an event of a task whose name starts with "#". */
static inline bool notices_is_comment(struct slice line, const struct columns *columns)
{
	return line.data[0] == '#' &&
	       (line.data[1] == ' ' || columns->task.size > COLUMNS_NAME_WIDTH);
}

bool notices_recognise(struct slice line);
/* Takes a line that notices_recognise() accepts. Its facts go to `reorder`. */
void notices_read(struct notices *notices, struct slice line, struct reorder_buffer *reorder);

void notices_add_loss(struct notices *notices, int64_t cpu, int64_t count);

/* Call before each event: a loss is reported at the time of its CPU's next event. */
void notices_before_event(struct notices *notices, int32_t cpu, int64_t ts,
			  struct reorder_buffer *reorder);

/* Reports the losses that no event followed, and the CPUs. */
void notices_finish(struct notices *notices, struct reorder_buffer *reorder);
