/* A progress bar on stderr. It appears only on a terminal, and only once the work is slow. */
#pragma once

#include <stdint.h>

#include "analyzer/render/terminal.h"

/* A zeroed one draws nothing. */
struct progress {
	struct terminal terminal;
	const char *label;
	int64_t next_draw_ns;
	bool enabled, drawn;
};

/* Borrows `label`, which is untrusted. */
struct progress progress_start(const char *label);
/* `share` goes from 0 to 1. Reads the clock, so call it per batch and not per event. */
void progress_update(struct progress *progress, double share);
/* Erases the bar; AUTO(progress) calls it. */
void progress_cleanup(struct progress *progress);
