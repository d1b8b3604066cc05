/*
 * On a large machine, serial work is often that of a pool that is too small: three threads on
 * sixty-four CPUs. The path is in one of them at a time, and the cure is for all.
 */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

/* Sets the finding's `pool`, once it has its culprit and its times. */
void narrow_pool_find(const struct diagnosis *diagnosis, struct finding *finding);
bool narrow_pool_has(const struct survey *survey, const struct finding *finding, uint32_t utid);
/* Whether its threads were at work nearly throughout, so that more of them would help. */
bool narrow_pool_is_full(const struct finding *finding);
