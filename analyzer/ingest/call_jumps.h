/*
 * Remembers the jump that each thread is making, for functions whose return event is at sites
 * (common/tracefile/probe_note.h). `function` is any number that tells those apart.
 */
#pragma once

#include <stdbool.h>

#include "common/base/array.h"
#include "common/base/idmap.h"

struct call_jump {
	uint64_t stack_pointer, target;
};

/* A zeroed one is empty. */
struct call_jumps {
	struct idmap
		awaited; /* the pairs of a thread and a function whose next arrival is its own */
	struct idmap by_tid; /* to an index in `latest`, plus 1 */
	ARRAY(struct call_jump) latest;
};

enum entry_cause {
	ENTRY_BY_CALL,
	ENTRY_BY_TAIL_CALL,
	ENTRY_BY_LOOP, /* the function went back to its own first instruction */
};

void call_jumps_cleanup(struct call_jumps *jumps);

/* How the thread came to the function, which is at `here.target`. */
enum entry_cause call_jumps_enter(struct call_jumps *jumps, int32_t tid, uint32_t function,
				  struct call_jump here);
/* Says that the thread's next arrival belongs to the call that it has just entered. */
void call_jumps_await(struct call_jumps *jumps, int32_t tid, uint32_t function);
/* Takes a site with its `roles`. False if the thread has arrived there in some other call. */
bool call_jumps_pass(struct call_jumps *jumps, int32_t tid, uint32_t function, unsigned roles,
		     struct call_jump jump);
