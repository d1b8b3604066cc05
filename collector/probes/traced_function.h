/* One traced function: its pair of uprobes, and the formats and the note that a reader needs. */
#pragma once

#include "collector/probes/binary_match.h"
#include "collector/probes/calls_instance.h"
#include "collector/probes/rate_guard.h"
#include "collector/probes/request.h"
#include "collector/tracefs/uprobe.h"
#include "common/symbols/elf_code.h"

struct traced_function {
	char *binary, *pattern, *name, *symbol;
	uint64_t address;
	bool has_pairs; /* each call gives at most two events, and nothing else gives any */
	bool is_go;
	bool is_allocator, only_frees;
	bool is_unreadable, has_unseen_exit; /* as in struct return_sites */
	struct uprobe uprobe;
	struct rate_guard guard;
};

struct function_place {
	const struct binary *binary;
	const struct elf_code *code;
	int object; /* the binary's number, from objects_add_probed() */
	const struct binary_match *match;
	unsigned serial;       /* unique in the recording */
	const uint64_t *peers; /* as in struct return_sites_options */
	size_t peer_count;
};

/* Defines the probes, disabled. Clean the function up even after a failure. */
int traced_function_define(struct traced_function *function, struct calls_instance *calls,
			   const struct function_place *place, const struct probe_request *request,
			   struct error *err);
/* Frees the memory only. The watchdog removes the definitions from the kernel. */
void traced_function_cleanup(struct traced_function *function);

int traced_function_enable(struct traced_function *function, struct calls_instance *calls,
			   struct error *err);
void traced_function_disable(struct traced_function *function, struct calls_instance *calls);

/* Whether the request is the one that added it, or matches its symbol or any form of its name. */
bool traced_function_matches(const struct traced_function *function,
			     const struct probe_request *request);
