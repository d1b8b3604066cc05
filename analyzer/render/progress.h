/* A progress bar on stderr. It appears only on a terminal, and only once the work is slow. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>

#include "analyzer/render/terminal.h"

/* A zeroed one draws nothing. */
struct progress {
	struct terminal terminal;
	const char *label;
	int64_t start_ns, next_draw_ns;
	bool enabled, drawn;

	bool is_held;
	pthread_t holder;
	sem_t stop;
	_Atomic double share;
};

/* Borrows `label`, which is untrusted. */
struct progress progress_start(const char *label);
/*
 * `share` goes from 0 to 1. If it is negative, the bar gives way to the time so far. Reads the
 * clock, so call it per batch and not per event.
 */
void progress_update(struct progress *progress, double share);
/* Until progress_cleanup(), a thread keeps drawing it, even where the work tells nothing. */
void progress_hold(struct progress *progress);
/* Erases the bar; AUTO(progress) calls it. */
void progress_cleanup(struct progress *progress);
