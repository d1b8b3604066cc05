/* Notes the resident size and the major faults of the scope's processes, for --profile memory. */
#pragma once

#include "collector/tasks/scope.h"

/* A zeroed one is ready for use. */
struct memory_watch {
	struct idmap digests; /* by pid: a hash of what was last noted */
	unsigned readings;
	struct buffer text;
};

/* Does nothing unless `profile` has PROFILE_MEMORY. */
void memory_watch_sample(struct memory_watch *watch, struct scope *scope, unsigned profile,
			 struct note_buffer *notes);
void memory_watch_cleanup(struct memory_watch *watch);
