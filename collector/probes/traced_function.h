/* One traced function: its pair of uprobes, and the formats and the note that a reader needs. */
#pragma once

#include "collector/probes/binary_match.h"
#include "collector/probes/calls_instance.h"
#include "collector/probes/rate_guard.h"
#include "collector/probes/request.h"
#include "collector/tracefs/uprobe.h"

struct traced_function {
	char *binary, *name, *symbol;
	uint64_t address;
	bool has_filter; /* it has a --where condition */
	struct uprobe uprobe;
	struct rate_guard guard;
};

struct function_site {
	const struct binary *binary;
	int object; /* the binary's number, from objects_add_probed() */
	const struct binary_match *match;
	unsigned serial; /* unique in the recording */
};

/* Defines the probes, disabled. Clean the function up even after a failure. */
int traced_function_define(struct traced_function *function, struct calls_instance *calls,
			   const struct function_site *site, const struct probe_request *request,
			   struct error *err);
/* Frees the memory only. The watchdog removes the definitions from the kernel. */
void traced_function_cleanup(struct traced_function *function);

int traced_function_enable(struct traced_function *function, struct calls_instance *calls,
			   struct error *err);
void traced_function_disable(struct traced_function *function, struct calls_instance *calls);

/* Whether the request matches its name, with or without parameters, or its symbol. */
bool traced_function_matches(const struct traced_function *function,
			     const struct probe_request *request);
