/* The findings `interrupted`, `steal` and `memory_bound`: time that only looks like a thread's own.
 */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"
#include "analyzer/analysis/findings/sentences.h"

/*
 * Such a finding has no charges. Its kind_ns is the time taken from the path or the pool. Its
 * cause.other is the index of the thief that took most, plus 1, or 0 for major faults and for
 * steal; culprit_ns is that thief's share.
 */
static inline bool kind_is_theft(enum kind kind)
{
	return kind >= KIND_INTERRUPTED && kind <= KIND_MEMORY;
}

/* Adds them to the others, which are priced, and takes their time out of those findings' costs. */
int thieves_list(struct diagnosis *diagnosis, struct store *store, struct error *err);
/* Sets the text, the suggestion and the evidence. */
int thieves_say(const struct diagnosis *diagnosis, const struct finding *finding,
		struct store *store, struct sentences *out, struct error *err);
