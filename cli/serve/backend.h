/* The privileged half of `percept serve`: it records, sends each second on, and answers calls. */
#pragma once

#include "cli/serve/bridge.h"
#include "collector/settings.h"

struct backend;

/* Returns once recording is live. Sets in `settings` what a live view needs. Borrows all. */
int backend_start(struct settings *settings, struct bridge *bridge, bool allows_probes,
		  struct backend **out, struct error *err);
/* Returns at a signal that stops a recording, at a limit, or when the server is gone. */
int backend_run(struct backend *backend, int signals, struct error *err);
void backend_free(struct backend *backend);
DEFINE_AUTO(backend)
