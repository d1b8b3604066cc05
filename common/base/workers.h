/*
 * The process's pool of threads, one for each CPU that it may use. The thread that waits for work
 * is one of them: it does queued work meanwhile. So work may add more and wait for that, and with
 * one CPU no thread is started.
 */
#pragma once

#include <stddef.h>

#define MAX_WORKERS 256

/* Pieces of work that are waited for together. A zeroed one is empty. */
struct work_group {
	size_t unfinished;
};

unsigned workers_count(void);
/* How many threads have nothing to do at this moment. Only speed may depend on it. */
unsigned workers_spare(void);
/* From 1 to MAX_WORKERS. Call it while no work is queued. */
void workers_set_count(unsigned count);

/* Any thread may add, also to a group that is being waited for. */
void workers_add(struct work_group *group, void (*run)(void *argument), void *argument);
/* The caller must hold no lock, as it may run any group's work. */
void workers_wait(struct work_group *group);
/* It runs no other group's work meanwhile: for a short wait, or a caller that holds a lock. */
void workers_wait_only(struct work_group *group);

/* Runs a function on each item of an array, and waits for all. */
void workers_run_each(void (*run)(void *item), void *items, size_t count, size_t size);
