/*
 * Makes events of the sorter's entries. A compact switch names only the task that runs next, and a
 * compact waking only the task that is woken. So this follows what each CPU runs, and adds that.
 */
#pragma once

#include "analyzer/ingest/perfetto/bundles.h"
#include "analyzer/ingest/perfetto/ftrace.h"
#include "analyzer/ingest/task_state.h"

struct followed_cpu {
	int32_t tid; /* or EVENT_UNKNOWN */
	char name[COMPACT_NAME_BYTES];
	struct event last; /* its last switch, wake-up or fork; the slices are stale */
};

/* Set the first two, and zero the rest. */
struct followed_cpus {
	int kernel_version; /* see machine.h */
	bool has_raw_states;

	struct state_evidence states;
	int64_t duplicates;
	struct compact_event compact;
	ARRAY(struct followed_cpu) all;
};

void followed_cpus_cleanup(struct followed_cpus *cpus);

/* False if the entry repeats the one before it. `out` is valid while the entry is, until the next
 * call. */
bool followed_cpus_decode(struct followed_cpus *cpus, const struct sorter_entry *entry,
			  struct ftrace_event *out);
