/*
 * A recording's dependencies: for each thread of the scope, its work, cut where it woke another or
 * waited. Time in the queue is left out, as that is what a replay decides anew.
 *
 *	main:    work 2, SIGNAL a;  work 1, WAIT b;  work 3, END
 *	worker:  work 0, WAIT a;  work 9, DELAY 5 (a sleep);  work 1, SIGNAL b;  work 0, END
 */
#pragma once

#include "analyzer/derive/focus.h"
#include "common/base/array.h"

enum operation_kind {
	OPERATION_SIGNAL, /* `value` is a token, which one WAIT has too */
	OPERATION_WAIT,
	OPERATION_DELAY, /* `value` nanoseconds: a timer, a device, or something beyond the scope */
	OPERATION_END,
};

struct operation {
	int64_t work_ns; /* before it */
	int64_t value : 61;
	uint64_t kind : 3;
};

struct graph_thread {
	ARRAY(struct operation) operations; /* none for a thread that is not in the graph */
};

struct graph {
	struct graph_thread *threads; /* by utid */
	uint32_t utid_limit;
	int64_t tokens;
};

/* `graph` is zeroed. */
int graph_build(struct graph *graph, struct store *store, const struct focus *focus,
		struct error *err);
void graph_cleanup(struct graph *graph);
