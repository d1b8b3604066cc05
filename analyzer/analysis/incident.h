/* An incident is the stretch of time that makes a gate hold: a wait, a call, a stall or an exit. */
#pragma once

#include "analyzer/analysis/gate.h"
#include "common/base/buffer.h"

struct incident {
	const struct gate *gate;
	int64_t start_ts, end_ts;
	int64_t pid;	/* whom it befell */
	char text[400]; /* what happened, in a sentence with no full stop; untrusted */
};

/* Refuses a gate that is about no moment, such as a total or a change. */
int incident_check_gate(const struct gate *gate, struct error *err);
/*
 * Finds an incident that ended after `since_ts`, for the first of the gates that has one in the
 * store's focus. Yields 1, or 0 if there is none.
 */
int incident_find(struct store *store, const struct gate *gates, size_t count, int64_t since_ts,
		  struct incident *out, struct error *err);

/* As --from and --to; both are empty for the whole recording. */
struct incident_window {
	char from[32], to[32];
};

/* Sets the focus of a store that has none yet, and appends the finding that best fits the incident.
 */
int incident_diagnose(struct store *store, const struct incident *incident,
		      struct incident_window *window, struct buffer *out, struct error *err);
