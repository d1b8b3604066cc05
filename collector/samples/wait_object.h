/* What a blocked thread waits on, from the arguments of its system call. */
#pragma once

#include "collector/samples/messages.h"
#include "collector/samples/peers.h"
#include "collector/samples/system_calls.h"

/* A zeroed one is ready. */
struct object_finder {
	struct peers peers;
	struct close_watch closes;
	struct buffer link;
	struct buffer name; /* the last object's; empty for a futex, which the unwinder names */
};

struct blocked_call {
	int32_t pid;
	const struct system_call *call;
	uint64_t arguments[3];
	struct stack_copy stack;
};

void object_finder_cleanup(struct object_finder *finder);

/*
 * Sets finder->name, and the sample's operation, futex and kind of object. False if they are true
 * only if the thread has not left its wait since: see collector/samples/open_files.h.
 */
bool object_finder_describe(struct object_finder *finder, const struct sampled_tasks *tasks,
			    const struct blocked_call *wait, struct sample_message *sample);
