/*
 * The columns that begin an event's line, in each dialect:
 *
 *       make-412   [001] d..2.  51.000200: sched_switch: ...      the kernel, trace-cmd
 *       make-412   (  412) [001] d..2  51.000200: ...             with the process: systrace
 *       make-412     1d..2.  51.000200: ...                       trace-cmd report -l
 *       make-412     1d..2.  200us+: ...                          the kernel's latency-format
 *       make  412/412  [001]  51.000200: sched:sched_switch: ...  perf script
 *
 * The task's name may hold anything, so the columns are read backwards from the time's colon.
 */
#pragma once

#include "analyzer/ingest/event.h"

/* Tools pad a name to this width, so a colon within it is likely the name's own. */
#define COLUMNS_NAME_WIDTH 16

struct columns {
	int64_t ts;
	int32_t cpu, tid, pid;
	enum event_context context;
	bool is_perf;
	bool allows_interrupts; /* by its flags */
	bool in_ticks;		/* the time is a bare count, as from the x86-tsc or counter clock */
	struct slice task;	/* all before the tid; only a guess at the task's name */
	struct slice rest;	/* after the colon and its spaces */
};

bool columns_parse(struct slice line, struct columns *columns);
/*
 * Takes a line on which the function_graph tracer has an event, as a comment after its own columns:
 *
 *     51.000200 |   1)   make-412   |  d..2. |       |  (the comment)
 */
bool columns_parse_graph(struct slice line, struct columns *columns);
/* trace-cmd begins a line with the name of its file or instance, if it reports on several. */
struct slice columns_origin(const struct columns *columns);
/* How many bytes of a padded name must be on earlier lines, if the name holds a newline. */
size_t columns_missing_name_bytes(const struct columns *columns);
