/* The instructions at which ordinary probes show a function's return, in place of a return probe.
 */
#pragma once

#include "common/symbols/elf_code.h"
#include "common/tracefile/probe_note.h"

struct return_site {
	uint64_t address;
	unsigned roles;		     /* enum site_role */
	uint64_t target;	     /* with SITE_JUMP */
	struct register_store store; /* with SITE_STORE */
};

struct return_sites {
	ARRAY(struct return_site) list; /* one for each address */
	uint64_t entry;			/* where the entry's probe belongs */
	bool is_unreadable;		/* no return will be seen */
	bool has_unseen_exit;		/* a tail call leads to code that is not probed */
	bool has_only_returns;		/* so that each call gives two events */
};

struct return_sites_options {
	bool is_go;
	bool has_filter;   /* some entries will not be stored */
	bool wants_stores; /* its result goes through a pointer */
	/* Its jumps are followed through the PLT too, and those that lead out of sight get a site.
	 */
	bool is_allocator;
	/* The allocator's functions that have probes already. A jump there needs no more. */
	const uint64_t *peers;
	size_t peer_count;
};

/* `out` is zeroed. The function must have an entry site (entry_site.h). */
void return_sites_find(const struct elf_code *code, uint64_t function,
		       struct return_sites_options options, struct return_sites *out);
void return_sites_cleanup(struct return_sites *sites);
