/*
 * When perf runs in a container, its own records number tasks as the container does, while
 * tracepoints use the kernel's numbers. A tracepoint's sample has both, and so links them.
 */
#pragma once

#include "analyzer/ingest/perf/record.h"

/* A zeroed one is empty. */
struct pid_space {
	bool is_known, is_nested;
	struct idmap kernel_tids;
};

void pid_space_cleanup(struct pid_space *space);
/* Takes a tracepoint's sample. */
void pid_space_learn(struct pid_space *space, const struct perfdata_record *record,
		     bool big_endian);
/* The kernel's number for a pid or a tid of perf's; -1 if it is not known. */
int32_t pid_space_translate(const struct pid_space *space, int32_t tid);
