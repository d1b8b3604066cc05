/*
 * Puts records in order of time. perf empties each CPU's buffer in turn, and then ends the round.
 * A record may be older than some of the round before it, but rarely older than any before that:
 *
 *	round 1		CPU 0: 10 20	CPU 1: 15 30
 *	round 2		CPU 0: 25 40	CPU 1: 35 50
 *	round 3		CPU 0: 45 60	CPU 1: 55	now all up to 30 are let out
 *
 * Records with equal times keep the file's order.
 */
#pragma once

#include <stdint.h>

#include "common/base/array.h"
#include "common/base/slice.h"

/* Set `max_bytes`, and zero the rest. */
struct perfdata_sorter {
	size_t max_bytes; /* beyond it the earliest are let out, whatever the round */
	size_t held_bytes;
	struct sorted_run *open;
	ARRAY(struct sorted_run *) heap;
	struct sorted_run *spent;
	uint64_t run_count;
	int64_t latest_ts, round_ends[2];
	int64_t safe_ts;     /* no earlier record is expected */
	int64_t released_ts; /* of the last to be let out */
};

void perfdata_sorter_cleanup(struct perfdata_sorter *sorter);
/* Copies the record. One that is earlier than released_ts is given that time. */
void perfdata_sorter_add(struct perfdata_sorter *sorter, int64_t ts, struct slice record);
void perfdata_sorter_end_round(struct perfdata_sorter *sorter);
/* No more will be added. */
void perfdata_sorter_finish(struct perfdata_sorter *sorter);
/* False if none is due. *record is valid until the next take; its time is released_ts. */
bool perfdata_sorter_take(struct perfdata_sorter *sorter, struct slice *record);
