/*
 * A condition that fails a CI job. "parallelism<1.5" is about a run; with a sign, as in "wall>+10%"
 * or "cpu>+2s", it is about the change from the old runs to the new. "finding:serial" holds
 * if there is such a finding, and "at_stake>10%" is a share of the wall time.
 */
#pragma once

#include "analyzer/analysis/metrics.h"

struct gate {
	const char *text;
	enum metric metric;
	bool is_above, includes_limit; /* >, and >= or <= */
	bool is_change, is_percent;
	double limit;
};

/* From the best to the worst. */
enum verdict {
	VERDICT_PASSED,
	VERDICT_INCONCLUSIVE,
	VERDICT_FAILED,
};

struct judgement {
	enum verdict verdict;
	struct estimate seen; /* in the units of the limit */
	const char *reason;   /* why it is inconclusive */
};

/* Borrows the text. */
int gate_parse(const char *text, struct gate *out, struct error *err);
/* Whether that value makes it hold. */
bool gate_trips(const struct gate *gate, double value);
/* `old` may be empty, unless the gate is about a change. */
struct judgement gate_judge(const struct gate *gate, const run_list *old, const run_list *new);
