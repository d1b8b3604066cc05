/* The suggestions that depend on more than a finding's kind. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

/* Sets *out, which the caller frees, or leaves it NULL where the kind's general advice stands. */
int advice_find(const struct diagnosis *diagnosis, const struct finding *finding,
		struct store *store, char **out, struct error *err);
