/*
 * The cure for jobs that ran in turn is to run them side by side, and not to split each. That takes
 * as long as the longest; and twenty on sixteen CPUs take as long as on ten.
 */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

/* Narrows the cure, which has its members and its width, if the finding is of such jobs. */
void whole_jobs_limit_cure(const struct survey *survey, struct finding *finding);
