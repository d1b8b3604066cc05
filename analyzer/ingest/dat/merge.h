/*
 * Joins the CPUs' ring-buffer pages, notes and samples into one stream of events: by time, then by
 * CPU. Of equal times a note comes first, and then a sample. A tournament of the inputs keeps the
 * cost of an event at the logarithm of their number.
 */
#pragma once

#include "analyzer/ingest/dat/decoder.h"
#include "analyzer/ingest/dat/page_cursor.h"
#include "analyzer/ingest/dat/sample_reader.h"
#include "analyzer/ingest/dat/tournament.h"
#include "common/tracefile/note_queue.h"

/* Enough to spread the cost of a call, and few enough to stay in the first-level cache. */
#define MERGE_MAX_RUN 64

/* One CPU's pages in one instance. */
struct merge_input {
	uint32_t cpu, instance;
	bool holds_calls; /* a loss here is of calls, and leaves no gap in the CPU's switches */
	/*
	 * Yields 1 with more pages, valid until it is called again; 0 if there are none; -EBADMSG
	 * if some are missing and others may follow; or another error, which ends the merge.
	 */
	int (*fetch)(struct merge_input *input, struct slice *pages, struct error *err);
	void *context;
	struct page_cursor cursor; /* set its page_size */

	int64_t ts;
	bool has_record, is_queued, is_listed;
	size_t player;
};

/* Set up the decoder and the clock, zero the rest, and add inputs. It must not move after that. */
struct merge {
	struct decoder decoder;
	struct note_queue notes;
	struct sample_reader samples; /* set its file, if there is one */
	/* time = (ticks * multiplier >> shift) + offset_ns; a multiplier of 0 means ticks are ns */
	uint32_t multiplier, shift;
	int64_t offset_ns;

	ARRAY(struct merge_input *) inputs; /* the tournament's players */
	struct tournament tournament;
	bool has_begun;		  /* it has, since an input was last added */
	struct merge_input *last; /* the input whose record was last given out */
	struct event event, run[MERGE_MAX_RUN];
	int64_t latest_ts;
	int64_t sample_ts;  /* no sample is earlier */
	int64_t steps_back; /* records that were earlier than the one before them */
};

void merge_cleanup(struct merge *merge);

/* Borrows the input, and fetches from it. Call it again when one that ran out has more pages. */
int merge_add_input(struct merge *merge, struct merge_input *input, struct error *err);

/* 1: *out is valid until the next call. 0: there is no more up to `until_ts`. Negative: see err. */
int merge_next(struct merge *merge, int64_t until_ts, const struct event **out, struct error *err);
/*
 * The same, but returns the number of events at *out. Only switches and wake-ups come several at
 * once, since they borrow from nothing but the pages.
 */
int merge_next_run(struct merge *merge, int64_t until_ts, const struct event **out,
		   struct error *err);
