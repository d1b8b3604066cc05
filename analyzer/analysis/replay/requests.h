/*
 * The CPU time that goes with a wait for the disk: making the request, and sleeping on it. No event
 * tells it from the program's own work, so it is read from the short pieces of work between two
 *waits.
 *
 *	a sync   own work, D r D r D r D, own work    a burst: its pieces are requests and no more
 *	reads    D r+own D r+own D r+own D ...        each piece has the program's work too
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* More short pieces in a row than this are a loop of the program's, and no burst. */
#define MAX_BURST_PIECES 16
/* What a request takes of such a piece. docs/findings.md has the measurement. */
#define USUAL_REQUEST_NS (18 * NS_PER_US)

struct requests {
	int64_t waits, work_ns;
};

struct thread_requests {
	int64_t work_at_wait_ns;   /* all the thread's work, up to its last wait */
	int64_t pieces, pieces_ns; /* the short ones in a row */
};

static inline void requests_end_row(struct requests *all, struct thread_requests *thread)
{
	all->work_ns += thread->pieces <= MAX_BURST_PIECES
				? thread->pieces_ns
				: MIN(thread->pieces_ns, thread->pieces * USUAL_REQUEST_NS);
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
	} else {
		requests_end_row(all, thread);
	}
	thread->work_at_wait_ns = work_ns;
	all->waits++;
}
