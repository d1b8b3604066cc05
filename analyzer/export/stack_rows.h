/* The focus's stacks with their time, for the formats that carry stacks. */
#pragma once

#include "analyzer/report/code_names.h"

/* A text that is not known is "". These last until stack_rows_each() returns. */
struct stack_row_frame {
	const char *function, *module, *file;
	int64_t line;
	bool is_inlined;
};

struct stack_row {
	const char *program, *thread;
	int64_t pid, tid; /* or 0 */
	const char *state, *object_kind, *object, *call;
	bool in_kernel;
	int64_t ns[WEIGHT_BLOCKED + 1]; /* by enum code_weight */
	/*
	 * Innermost first, and at least one: "[no stack]" or "[waiting for a CPU]" where there is
	 * none. A stack that is cut ends in "[cut]".
	 */
	const struct stack_row_frame *frames;
	size_t count;
};

/* Calls `take` with each row, which lasts until it returns. */
int stack_rows_each(struct store *store, void (*take)(void *context, const struct stack_row *row),
		    void *context, struct error *err);
