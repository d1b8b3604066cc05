/*
 * Finds which system call a sampled thread is in. On x86-64 a sample has the call's arguments, but
 * the kernel has overwritten its number. Mostly the instruction before `syscall` loads it. Where it
 * does not, as in Go and in syscall(3), /proc tells if the thread still waits, and the answer holds
 * for every sample with the same kernel stack. The last resort is to name that stack from
 * /proc/kallsyms, which takes 0.1 s to read. A zeroed finder is ready.
 */
#pragma once

#include "collector/samples/perf_record.h"
#include "collector/samples/system_calls.h"
#include "common/base/idmap.h"

struct call_finder {
	bool has_read_kernel;
	/* By their weights: all that were in a call; and those with none, if alive and if not. */
	int64_t call_samples, unexplained_samples, gone_samples;
	/* By address: the kernel's handlers, and whatever follows each. */
	ARRAY(struct kernel_function {
		uint64_t address;
		const struct system_call *call;
	})
	kernel;
	struct idmap number_of_stack; /* plus 1, by a hash of a blocked thread's kernel stack */
};

void call_finder_cleanup(struct call_finder *finder);

bool call_finder_may_be_in_call(const struct perf_record *sample,
				const struct registers *registers);
/* NULL if the thread is in no call, or in one that is not known. */
const struct system_call *call_finder_find(struct call_finder *finder,
					   const struct perf_record *sample,
					   const struct user_state *state);
/* Exposed for tests. Takes a line of /proc/kallsyms. They must come in order. */
void call_finder_add_symbol(struct call_finder *finder, char *line);
