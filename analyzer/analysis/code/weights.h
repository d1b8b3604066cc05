/* The time that each sample stands for, and the time that no sample does. */
#pragma once

#include "analyzer/analysis/code/sampled_waits.h"
#include "analyzer/analysis/survey/survey.h"
#include "common/base/array.h"

struct weight {
	int64_t dur, critical_ns;
	int64_t waits, max_ns; /* of blocked time */
	uint8_t source;	       /* likewise: enum wake_source */
};

/* A thread's time with no sample. */
struct unsampled {
	struct weight running, blocked[WAKE_SOURCE_COUNT];
};

/* Waits or a short run that take the stack of another thread's sample; or waits that take one
 * without its object. */
struct loan {
	uint32_t utid;
	int64_t ts; /* of the first */
	struct borrowed_sample borrowed;
	struct weight weight;
};

struct weights {
	const struct samples *samples;
	struct samples *own_samples; /* NULL if they are the survey's */
	/* The two arrays are NULL if the focus has no sample. */
	struct weight *of_samples;   /* by samples_index() */
	struct unsampled *unsampled; /* by utid */
	ARRAY(struct loan) loans;
	bool has_path;
	int64_t path_ns, path_queued_ns;
};

/* `weights` is zeroed. */
int weights_find(struct weights *weights, struct store *store, const struct survey *survey,
		 struct error *err);
void weights_cleanup(struct weights *weights);
