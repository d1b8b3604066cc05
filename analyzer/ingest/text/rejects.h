/* The lines that were left out, and why: all are counted, and the first few are shown. */
#pragma once

#include "analyzer/ingest/reorder_buffer.h"

#define REJECTS_SHOWN 3
/* An excerpt never needs more of a line than this. */
#define REJECTS_KEPT_BYTES 128

enum reject_reason {
	REJECT_UNREADABLE,
	REJECT_TOO_LONG,
	REJECT_TOO_LATE,
	REJECT_REASON_COUNT,
};

/* A zeroed one is empty. */
struct rejects {
	int64_t count[REJECT_REASON_COUNT];
	struct buffer examples[REJECT_REASON_COUNT];
};

void rejects_cleanup(struct rejects *rejects);
void rejects_add(struct rejects *rejects, enum reject_reason reason, int64_t line_number,
		 struct slice line);
/* Adds an EVENT_ANOMALY and an EVENT_WARNING for each reason that was met. */
void rejects_report(const struct rejects *rejects, struct reorder_buffer *reorder);
