/* Chooses the functions of a binary that a pattern names and that are safe to probe. */
#pragma once

#include "collector/probes/binary.h"

struct binary_match {
	const struct elf_function *function;
	char *name;	  /* with its parameters if it is overloaded, and with an old version */
	uint64_t address; /* of its code */
};

struct binary_matches {
	ARRAY(struct binary_match) list; /* one for each address */
	bool are_clones; /* only the compiler's specialised copies matched, such as f.isra.0 */
};

/*
 * The functions that can be traced and whose symbol, name or full name is `pattern`, or else
 * matches it as a glob. "f" is every version of f, and "f@VERSION" one. Finding none is an error
 * that suggests names.
 */
int binary_match(const struct binary *binary, const char *pattern, struct binary_matches *out,
		 struct error *err);
void binary_matches_cleanup(struct binary_matches *matches);
