/*
 * The state that the sampler's files share, all on its own thread. Each calls only those below it:
 *
 *	sampler
 *	sampler_loop
 *	attach
 *	rounds, sleepers
 *	sampling
 */
#pragma once

#include "collector/samples/call_finder.h"
#include "collector/samples/code_files.h"
#include "collector/samples/perf_events.h"
#include "collector/samples/wait_object.h"

struct sampling {
	struct perf_events perf;
	struct sampled_tasks tasks;
	struct unwinder_link link;
	struct code_files files;
	struct call_finder calls;
	struct object_finder objects;
	pid_t own_pids[2]; /* the collector's and the unwinder's, which are never sampled */

	perf_record_list records; /* of one round */
	int64_t round_ts;	  /* all records before this have been handled */
	int64_t wait_sample_ts;	  /* the last round in which a wait was sampled */
	int64_t lost_records;	  /* that did not fit in a ring: samples and others */
	int64_t dropped_samples;  /* for which the unwinder was too far behind */
	int64_t poll_debt_ts;	  /* polls of short waits have used up their share until then */
	bool may_lack_threads;	  /* as the records of their births were lost */
	struct buffer stack;
};

void sampling_cleanup(struct sampling *sampling);

static inline bool sampling_ignores(const struct sampling *sampling, int32_t pid)
{
	return pid <= 0 || pid == sampling->own_pids[0] || pid == sampling->own_pids[1];
}

/* Whether the thread has had a CPU since `ts`, up to this moment. `call_fd` is from
 * call_in_proc_open(), or -1. */
bool sampling_has_run_since(struct sampling *sampling, int32_t tid, int64_t ts, int call_fd);
/* Tells the unwinder if that was the last thread of its process. */
void sampling_remove_thread(struct sampling *sampling, int32_t tid);
/* Adds the call's name and, if the thread is blocked, its object; and passes the sample on. */
void sampling_send(struct sampling *sampling, const struct blocked_call *call,
		   const struct sample_message *sample);
