/* Prices a job's findings by replay. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

/* Finds the blame, and fills diagnosis->findings with those whose cure gains at least the
 * threshold, in no order. */
int price_findings(struct diagnosis *diagnosis, struct store *store, struct error *err);
