/* The sampler's thread, and what it shares with the functions that other threads call. */
#pragma once

#include <poll.h>
#include <stdatomic.h>

#include "collector/samples/sampling.h"
#include "collector/tasks/scope.h"

struct sampler {
	const struct scope_settings *scope;
	pid_t unwinder;
	pthread_t thread;
	bool has_thread;
	int wakeup_fd;	/* wakes the thread */
	int flushed_fd; /* signalled by the thread as it answers sampler_flush() */

	pthread_mutex_t lock; /* guards `admitted` */
	pid_list admitted;
	atomic_bool wants_stop, wants_segment, has_new_cpus, has_ended;
	_Atomic uint64_t flushes_wanted, flushes_served;

	/* The rest is the thread's. */
	struct sampling sampling;
	struct note_buffer notes;
	ARRAY(struct pollfd) polled;
	int64_t batch_ts, flush_ts;
	bool is_sending, has_unflushed, has_warned_of_refusal;
	uint64_t flush_request, flush_number; /* of sampler_flush(), and the link's for it */
	int64_t noted_lost, noted_lost_records, lost_in_rings;
};

/* The thread's function, given the sampler. It returns when the last samples are in the journal. */
void *sampler_loop_run(void *argument);
/* Samples these processes too, or warns. Only the thread may call it, once that has started. */
void sampler_loop_attach(struct sampler *sampler, const pid_list *pids, struct note_buffer *notes);
