/* Spinning wastes CPUs that others could use, so it is a finding even where it costs no time. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

/* The CPU time that the focus spent in spinning, and by how many threads. */
int64_t spinning_total_ns(const struct survey *survey, uint32_t *threads);

/* Adds the finding if there is enough of it. With a price, it is there already, and is told anew.
 */
void spinning_list(struct diagnosis *diagnosis);
