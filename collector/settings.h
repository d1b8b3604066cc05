/* What to record, where to, and when to stop. A zeroed limit is no limit. */
#pragma once

#include "collector/probes/request.h"
#include "common/base/invoker.h"
#include "common/tracefile/piece.h"

enum profile {
	PROFILE_PROCS = 1,
	PROFILE_IO = 2,
	PROFILE_BLOCK = 4,
	PROFILE_SCHEDULER = 8,
	PROFILE_STACKS = 16,
	/* No word of --profile: exit statuses from tracepoints, where the connector is silent. */
	PROFILE_STATUS = 32,
};

enum argv_policy {
	ARGV_NONE,
	ARGV_OF_COMMAND, /* and of its descendants */
	ARGV_OF_ALL,
};

/* Sees each piece as it is recorded, from any thread, one at a time. */
struct tap {
	void (*take)(void *context, const struct piece *piece);
	void *context;
};

struct settings {
	const char *session;
	const char *path; /* "-" is stdout; NULL keeps no file */
	struct invoker invoker;
	unsigned profile; /* enum profile */
	enum argv_policy argv;
	int64_t buffer_bytes; /* for each CPU; 0 suits the machine */
	int64_t flush_ns;     /* how often what is pending is written; 0 is the default */

	/* The scope. With none of these, it is the whole machine. */
	char **command; /* the recording process will fork it */
	ARRAY(pid_t) pids;
	const char *cgroup;

	int64_t duration_ns, max_bytes, max_events, ring_bytes;
	pid_t until_exit;

	struct probe_settings probes;
	struct tap tap;
	/* Tells the user of something that will be missing. The recording keeps the text too. */
	void (*warn)(const char *text);
};

static inline void settings_cleanup(struct settings *settings)
{
	free(settings->pids.items);
	probe_settings_cleanup(&settings->probes);
}

static inline bool settings_has_scope(const struct settings *settings)
{
	return settings->command || settings->pids.count || settings->cgroup;
}
