/* What the server does with the ring's last seconds: diagnoses, frozen pages and downloads. */
#pragma once

#include "analyzer/live/series.h"
#include "cli/serve/bridge.h"
#include "cli/serve/broadcast.h"

struct analyst {
	struct bridge *bridge;
	struct broadcast *broadcast;
	pthread_mutex_t
		lock;	 /* for the spool and the analyzer, whose libraries have global state */
	int64_t seen_ts; /* the stalls and throttling that ended by then are counted */
	struct analyst_counts {
		pthread_mutex_t lock;
		struct series_set stalls, throttling;
		int64_t failures;
	} counts;
};

void analyst_init(struct analyst *analyst, struct bridge *bridge, struct broadcast *broadcast);
/* A thread's function, which diagnoses every few seconds and broadcasts the result. */
void *analyst_run(void *argument);
/* Appends the stalls and the throttling so far, in Prometheus's text format. */
void analyst_add_metrics(struct analyst *analyst, struct buffer *out);

/* These append the last `span_ns` as a page, or at least that as a recording. */
int analyst_freeze(struct analyst *analyst, int64_t span_ns, struct buffer *out, struct error *err);
int analyst_download(struct analyst *analyst, int64_t span_ns, struct buffer *out,
		     struct error *err);
