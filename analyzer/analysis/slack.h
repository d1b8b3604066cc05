/* How much longer each thread could have taken without delaying the end. */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* The end never waited for that thread. */
#define SLACK_UNLIMITED (INT64_MAX / 2)

/* Fills `slack_ns`, which has an item for each utid. */
int slack_find(const struct survey *survey, struct store *store, int64_t *slack_ns,
	       struct error *err);
