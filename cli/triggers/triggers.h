/* --snapshot-if and its limits, as the user gave them. */
#pragma once

#include "analyzer/analysis/gate.h"
#include "cli/args.h"
#include "collector/settings.h"

extern const struct option_spec trigger_options[];

struct triggers {
	ARRAY(struct gate) gates;
	int64_t holdoff_ns, max_files, max_bytes;
};

/* `triggers` starts zeroed. Checks them against the settings, and sets what they need there. */
int triggers_read(struct triggers *triggers, const struct args *args, struct settings *settings,
		  struct error *err);
void triggers_cleanup(struct triggers *triggers);
