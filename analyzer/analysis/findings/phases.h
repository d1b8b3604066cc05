/* Cuts the wall time into a few stretches, each with one story. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

struct phase {
	size_t first, end; /* buckets of the blame */
	unsigned finding;  /* the rank of the one that has much of it, or 0 */
	uint32_t utid;	/* that finding's culprit there, or else the thread on the path; may be 0 */
	double running; /* the mean number of the scope's threads on a CPU */
};

typedef ARRAY(struct phase) phase_list;

/* The phases tile the wall time. */
void phases_find(const struct diagnosis *diagnosis, phase_list *out);
