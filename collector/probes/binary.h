/* A program or library that the user named, and the choice of its functions to trace. */
#pragma once

#include <sys/stat.h>

#include "common/symbols/elf_file.h"

struct binary {
	char *path; /* absolute, with no symlinks */
	int fd;
	struct stat status;
	struct elf_file *elf;
};

struct binary_match {
	const struct elf_function *function;
	char *name; /* with its parameters, if the binary has overloads */
};

struct binary_matches {
	ARRAY(struct binary_match) list; /* one for each address */
	bool are_clones; /* only the compiler's specialised copies matched, such as f.isra.0 */
};

/*
 * The absolute path of `name`, which the caller frees. A name with no slash is looked for in the
 * current folder, then in PATH and LD_LIBRARY_PATH.
 */
int binary_locate(const char *name, char **path, struct error *err);

int binary_open(const char *name, struct binary **out, struct error *err);
void binary_free(struct binary *binary);
DEFINE_AUTO(binary)

/* Fails, with the reason, if none of the binary's functions can be traced safely. */
int binary_check(const struct binary *binary, struct error *err);

/*
 * The functions that can be traced and whose symbol, name or full name is `pattern`, or else
 * matches it as a glob. Finding none is an error that suggests names.
 */
int binary_match(const struct binary *binary, const char *pattern, struct binary_matches *out,
		 struct error *err);
void binary_matches_cleanup(struct binary_matches *matches);
