/* The lines that are not events: headers, comments, and notices of lost events. */
#pragma once

#include "analyzer/ingest/reorder_buffer.h"
#include "analyzer/ingest/text/columns.h"
#include "common/base/cpulist.h"

/* What such lines have told. A zeroed one knows nothing. */
struct notices {
	bool from_kernel, from_trace_cmd;
	bool function_graph;
	bool overrun; /* the oldest events were overwritten, so CPUs begin at different times */
	int64_t cpu_count;
	struct cpulist seen;
	struct cpulist losing;
	int64_t lost[MAX_CPUS]; /* for the CPUs in `losing`: a count, or EVENT_UNKNOWN */
};

/* Whether a line that reads as an event is one put behind a "#", and not of a task so named. */
static inline bool notices_is_comment(struct slice line, const struct head *head)
{
	return line.data[0] == '#' && (line.data[1] == ' ' || head->task.size > HEAD_NAME_COLUMNS);
}

bool notices_recognise(struct slice line);
/* Facts go to `reorder`. */
void notices_read(struct notices *notices, struct slice line, struct reorder_buffer *reorder);

void notices_add_loss(struct notices *notices, int64_t cpu, int64_t count);

/* Call before each event: a loss is reported at the time of its CPU's next event. */
void notices_before_event(struct notices *notices, int32_t cpu, int64_t ts,
			  struct reorder_buffer *reorder);

/* Reports the losses that no event followed, and the CPUs. */
void notices_finish(struct notices *notices, struct reorder_buffer *reorder);
