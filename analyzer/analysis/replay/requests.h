/*
 * The CPU time that goes with a wait for the disk: making the request, and sleeping on it. No event
 * tells it from the program's own work, so it is read from the short pieces of work between two
 * waits.
 *
 *	a sync   own work, D r D r D r D, own work    a burst: its pieces are requests and no more
 *	syncs    D r D r D r+own D r D r D r+own ...  the median piece is a request
 *	reads    D r+own D r+own D r+own D ...        the median piece is more than a request
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"
#include "common/base/histogram.h"

/* More short pieces in a row than this are a loop of the program's, and no burst. */
#define MAX_BURST_PIECES 16
/* What a read's request takes. docs/findings.md has the measurement. */
#define READ_REQUEST_NS (20 * NS_PER_US)
/* Opening, copying and closing a small file take at least this part of a piece. */
#define OWN_PARTS 4

struct requests {
	int64_t waits, burst_ns, loop_pieces;
	struct histogram pieces;
};

struct thread_requests {
	int64_t work_at_wait_ns;   /* all the thread's work, up to its last wait */
	int64_t pieces, pieces_ns; /* the short ones in a row */
};

static inline void requests_end_row(struct requests *all, struct thread_requests *thread)
{
	if (thread->pieces <= MAX_BURST_PIECES)
		all->burst_ns += thread->pieces_ns;
	else
		all->loop_pieces += thread->pieces;
	thread->pieces = thread->pieces_ns = 0;
}

/* The thread waits for the disk, having done `work_ns` in all. */
static inline void requests_take_wait(struct requests *all, struct thread_requests *thread,
				      int64_t work_ns)
{
	int64_t piece_ns = work_ns - thread->work_at_wait_ns;

	if (thread->work_at_wait_ns && piece_ns <= MAX_REQUEST_NS) {
		thread->pieces++;
		thread->pieces_ns += piece_ns;
		histogram_add(&all->pieces, piece_ns);
	} else {
		requests_end_row(all, thread);
	}
	thread->work_at_wait_ns = work_ns;
	all->waits++;
}

static inline double requests_mean_ns(struct requests *all)
{
	int64_t median_ns = histogram_percentile(&all->pieces, 50);
	int64_t most_ns = median_ns - median_ns / OWN_PARTS;

	/* Pieces that are all alike each have the program's own work too. */
	if (histogram_percentile(&all->pieces, 90) - histogram_percentile(&all->pieces, 10) <
	    median_ns / OWN_PARTS)
		median_ns = most_ns;
	return (double)(all->burst_ns + all->loop_pieces * MIN(median_ns, READ_REQUEST_NS)) /
	       (double)MAX(all->waits, 1);
}
