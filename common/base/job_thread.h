/*
 * A second thread, which runs jobs one at a time in the order that they are posted. The first few,
 * and all where there is no second CPU, run at once on the poster's thread.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/cleanup.h"

struct job_thread;

struct job {
	void (*run)(void *argument);
	void *argument;
};

/* Whether this process may use a second CPU. */
bool job_thread_has_cpu(void);

struct job_thread *job_thread_new(void);
/* Finishes the jobs that were posted. */
void job_thread_free(struct job_thread *jobs);
DEFINE_AUTO(job_thread)

/* Returns the job's ticket, which is never 0. Only one thread may post and wait. */
uint64_t job_thread_post(struct job_thread *jobs, void (*run)(void *), void *argument);
/* Returns once that job and all before it are done. */
void job_thread_wait(struct job_thread *jobs, uint64_t ticket);

/* Runs two jobs to their ends: at the same time, if there is a second CPU. */
void job_run_pair(struct job first, struct job second);
