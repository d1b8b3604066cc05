/* Finds who is behind a finding. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

/* A culprit with less of a finding than this is one among several. */
#define SOLE_SHARE 0.8

/* Sets the finding's cause, its counts of culprits and jobs, and its parent, from its charges. */
void culprits_find(const struct diagnosis *diagnosis, struct finding *finding);
