/* A range of time in one recording, with the ranges of that recording's thread and CPU numbers. */
#pragma once

#include <stdint.h>

struct kept_chunks;

struct window {
	int64_t recording_id;
	int64_t origin_ts, last_ts; /* of the recording */
	int64_t start_ts, end_ts;   /* of the window */
	/* Threads are numbered from first_utid up to utid_limit, and CPUs up to cpu_limit. */
	uint32_t first_utid, utid_limit, cpu_limit;
	struct kept_chunks *kept; /* or NULL */
};
