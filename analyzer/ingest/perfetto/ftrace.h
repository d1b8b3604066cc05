/* Decodes Perfetto's FtraceEvent: one event of the kernel's, with its fields by number or by name.
 */
#pragma once

#include "analyzer/ingest/event.h"

#define FTRACE_MAX_TS (1ULL << 62)

struct ftrace_event {
	struct event event;
	const char *name;    /* the kernel's, or "other"; a constant */
	uint64_t prev_state; /* of a switch, as the trace has it */
};

/* False if the message is damaged. `out` borrows from it. */
bool ftrace_decode(struct slice message, int32_t cpu, struct ftrace_event *out);

/* Takes a priority as the trace has it. */
int16_t ftrace_priority(uint64_t value);
