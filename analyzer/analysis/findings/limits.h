/* The job slots of a finding of KIND_JOB_LIMIT. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

uint32_t limits_recorded(const struct survey *survey, const struct finding *finding);
/* As many as fill the CPUs: fewer than those, where runners are nested or a job has threads. */
uint32_t limits_wanted(const struct survey *survey, const struct finding *finding);
