/* Tells the true shares of the programs that a starved finding's threads queued behind. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

/* The busiest thread of the program with the largest share, or 0. */
uint32_t starvers_find_worst(const struct diagnosis *diagnosis, const struct finding *finding);
/* "\"a\" had 40% of that, \"b\" 30%, and 5 other programs the rest". The caller frees *out. */
int starvers_describe(const struct diagnosis *diagnosis, const struct finding *finding,
		      struct store *store, char **out, struct error *err);
