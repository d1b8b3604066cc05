/* Whether a diagnosis can be believed: an all-clear needs a recording that tells the whole story.
 */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

struct verdict_text {
	const char *verdict;	/* as in SQL: "findings", "healthy" or "cannot_tell" */
	const char *confidence; /* "high", "medium" or "low" */
	double sure_ns;		/* a finding that costs this much has high confidence anyway */
	char *reason;		/* for "cannot_tell", what is missing; else NULL */
	const char *remedy;	/* and what to record next time */
};

/* `out` is zeroed. */
int verdict_reach(const struct diagnosis *diagnosis, struct store *store, struct verdict_text *out,
		  struct error *err);
void verdict_text_cleanup(struct verdict_text *verdict);
