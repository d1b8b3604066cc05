/* What the commands that record, or that talk to a collector, share. */
#pragma once

#include "cli/args.h"
#include "collector/control/control.h"
#include "collector/recorder.h"

/* --session */
extern const struct option_spec session_options[];
/* --profile, --buffer-size, --pid, --cgroup, --all-argv, --as-root, --duration, --max-events */
extern const struct option_spec capture_options[];
/* --max-size, --until-exit, --ring, --alloc, --alloc-min, and what concerns a command */
extern const struct option_spec file_options[];
/* --func, --sig, --where, --max-calls, --max-rate */
extern const struct option_spec function_options[];

const char *recording_session(const struct args *args);
/* Reads all of the options above. `settings` starts zeroed. */
int recording_settings(const struct args *args, const char *path, struct settings *settings,
		       struct error *err);
/* Gives each --sig and --where to the function before it, or if there is none, to all. */
int recording_functions(const struct args *args, const char *program, struct probe_settings *probes,
			struct error *err);

/* Blocks the signals that end a recording, and yields a signalfd for them. */
int recording_catch_signals(void);
bool recording_signal_stops(int number);
/* Has the session's collector fill a spool, and finishes that as `path`, as the invoker. `excerpt`
 * may be NULL. */
int recording_snapshot(struct session_location session, const struct excerpt *excerpt,
		       const char *path, const struct invoker *invoker,
		       struct tracefile_finished *finished, struct error *err);
/* Says what was recorded. Yields the outcome's error. */
int recording_print_outcome(const struct session_state *outcome, struct error *err);
