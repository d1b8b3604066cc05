/* Chooses the functions of a binary that a pattern names and that are safe to probe. */
#pragma once

#include "collector/probes/binary.h"

struct binary_match {
	const struct elf_function *function;
	char *name; /* with its parameters, if the binary has overloads */
};

struct binary_matches {
	ARRAY(struct binary_match) list; /* one for each address */
	bool are_clones; /* only the compiler's specialised copies matched, such as f.isra.0 */
};

/*
 * The functions that can be traced and whose symbol, name or full name is `pattern`, or else
 * matches it as a glob. Finding none is an error that suggests names.
 */
int binary_match(const struct binary *binary, const char *pattern, struct binary_matches *out,
		 struct error *err);
void binary_matches_cleanup(struct binary_matches *matches);
