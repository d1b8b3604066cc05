/* Says what a replay should change in order to mend a finding. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

/*
 * Sets finding->cure. Its members are the threads like its own that were alive at the time; with
 * finding->is_widened, every thread that was.
 */
void cures_prescribe(const struct diagnosis *diagnosis, struct finding *finding);
/* The cure that starts the culprit's job before the others of its batch; zeroed if it has to wait.
 */
struct cure cures_start_sooner(const struct diagnosis *diagnosis, const struct finding *finding);
/* Whether widening the cure would change it. */
bool cures_can_widen(enum kind kind);
