/* The part of advice.h for a path that waits: for the disk, a timer or another process. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

int wait_advice_find(const struct survey *survey, const struct finding *finding,
		     struct store *store, char **out, struct error *err);
