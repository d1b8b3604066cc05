/* The headline figures of one run, and their means and changes over several. */
#pragma once

#include "analyzer/analysis/blame/kind.h"
#include "analyzer/store/store.h"
#include "common/base/array.h"

enum metric {
	METRIC_WALL,
	METRIC_CPU,
	METRIC_QUEUED,
	METRIC_PARALLELISM,
	METRIC_DELAY_P50,
	METRIC_DELAY_P90,
	METRIC_DELAY_P99,
	METRIC_DELAY_P999,
	METRIC_DELAY_MAX,
	METRIC_FAILED,
	METRIC_PROCESSES,
	METRIC_SWITCHES,
	METRIC_HEADLINES, /* a comparison lists those above, and the rest are for gates */
	METRIC_CALL_MAX = METRIC_HEADLINES,
	METRIC_COUNT,
	/* The rest come from a diagnosis, which is made only if a gate tests one of them. */
	METRIC_STALL_MAX = METRIC_COUNT,
	METRIC_AT_STAKE,
	METRIC_AT_STAKE_PERCENT, /* of the wall time */
	METRIC_FINDING,		 /* plus a kind: how many findings have it */
	METRIC_LIMIT = METRIC_FINDING + FINDING_KINDS,
};

struct metric_spec {
	const char *name;
	const char *aliases; /* each with a space before and after it */
	bool is_duration;
	/* What one run against one is taken to vary by: a share, and then an amount. */
	double noise_share, noise;
};

extern const struct metric_spec metric_specs[METRIC_LIMIT];

struct run {
	double values[METRIC_LIMIT]; /* NaN where unknown */
	int64_t unknown_exits;
	bool is_incomplete; /* events were lost, or much is unknown */
	bool may_hide_findings;
};

typedef ARRAY(struct run) run_list;

/* A figure and its 95% interval: value - margin to value + margin. */
struct estimate {
	double value, margin;
};

int metrics_read(struct store *store, int64_t recording_id, struct run *out, struct error *err);
int metrics_read_findings(struct store *store, int64_t recording_id, struct run *out,
			  struct error *err);
double metrics_mean(const run_list *runs, enum metric metric);
/* The change in the mean, by Welch's test. A side with one run is taken to vary as the other does.
 */
struct estimate metrics_change(const run_list *old, const run_list *new, enum metric metric);
