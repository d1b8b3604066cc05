/* What to record, where to, and when to stop. A zeroed limit is no limit. */
#pragma once

#include "collector/probes/request.h"
#include "collector/spool/journal.h"
#include "collector/tasks/scope.h"
#include "collector/tracefs/profile.h"
#include "common/base/invoker.h"

struct settings {
	const char *session;
	const char *path; /* "-" is stdout; NULL keeps no file */
	struct invoker invoker;
	unsigned profile; /* enum profile */
	bool has_chosen_profile;
	bool needs_tracefs; /* for more than the other settings show */
	struct scope_settings scope;
	int64_t buffer_bytes; /* for each CPU; 0 suits the machine */
	int64_t flush_ns;     /* how often what is pending is written; 0 is the default */

	int64_t duration_ns, max_bytes, max_events, ring_bytes;
	pid_t until_exit;
	pid_t helper;		 /* another process that is percept's own, or 0 */
	bool has_short_segments; /* for a ring whose last seconds will be asked for often */

	struct probe_settings probes;
	struct tap tap;
	/* Tells the user of something that will be missing. The recording keeps the text too. */
	void (*warn)(const char *text);
};

static inline void settings_cleanup(struct settings *settings)
{
	free(settings->scope.pids.items);
	probe_settings_cleanup(&settings->probes);
}
