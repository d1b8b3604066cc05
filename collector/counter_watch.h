/* Notes the counters that cost nothing to keep: each CPU's steal and interrupts, and pressure. */
#pragma once

#include "collector/spool/note_buffer.h"
#include "common/base/array.h"

#define PRESSURE_COUNTERS 5

struct cpu_ticks {
	bool is_known;
	int64_t steal, hardirq, softirq;
};

/* A zeroed one is ready for use. */
struct counter_watch {
	const char *proc; /* the folder to read; NULL is /proc */
	int64_t last_ts;
	ARRAY(struct cpu_ticks) cpus;
	int64_t pressure_us[PRESSURE_COUNTERS];
	struct buffer text;
};

/*
 * Notes what the counters have gained since the last reading. /proc/stat is slow to read on a large
 * machine, so there it skips some calls, unless `is_needed`.
 */
void counter_watch_sample(struct counter_watch *watch, struct note_buffer *notes, bool is_needed);
void counter_watch_cleanup(struct counter_watch *watch);
