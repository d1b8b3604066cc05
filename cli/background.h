/* A recording with no command: in the foreground, in the background, or for libpercept. */
#pragma once

#include "cli/triggers/triggers.h"

/* Returns when the recording has ended. */
int background_stay(const struct settings *settings, const struct triggers *triggers,
		    struct error *err);
/* Returns once recording is live; and in the collector, which is a child, when it has ended. */
int background_start(const struct settings *settings, const struct triggers *triggers,
		     struct error *err);
/* Returns at once. The collector answers on `control`, as common/base/client_wire.h says. */
int background_serve_library(const struct settings *settings, const struct triggers *triggers,
			     int control, struct error *err);
