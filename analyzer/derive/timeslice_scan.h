/* Reads from the timeline the time slices that a statement can use, for each recording in focus. */
#pragma once

#include "analyzer/derive/timeslice.h"
#include "analyzer/store/virtual_table.h"

/* The parts of a time slice, as bits. */
enum timeslice_part {
	PART_WAIT = 1,
	PART_QUEUE = 2,
	PART_RUN = 4,
};

struct timeslice_scan {
	/* The time slice that was last read. */
	const struct focus *focus;
	struct timeslice timeslice;
	const struct step *last;
	int64_t id; /* as in _timeslice, if the scan counts */

	struct store *store;
	const struct virtual_bounds *bounds;
	unsigned parts;
	bool counts;
	size_t focuses_begun;
	int64_t from_ts, to_ts;
	struct scanned_thread *threads; /* by utid */
	size_t open;			/* time slices in progress that are wanted */
	struct walk *walk;
	const struct step *next, *end;
};

/*
 * It yields those in which one of `parts` begins within the bounds' range, for the threads that are
 * the bounds' keys. One that `counts` cannot skip what lies before. `scan` is zeroed.
 */
void timeslice_scan_open(struct timeslice_scan *scan, struct store *store,
			 const struct virtual_bounds *bounds, unsigned parts, bool counts);
void timeslice_scan_cleanup(struct timeslice_scan *scan);
/* 1: there is a time slice. 0: no more. Negative: see err. */
int timeslice_scan_next(struct timeslice_scan *scan, struct error *err);
