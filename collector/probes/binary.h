/* Finds and opens a program or library that the user named. */
#pragma once

#include <sys/stat.h>

#include "common/symbols/elf_file.h"

struct binary {
	char *path; /* absolute, with no symlinks */
	int fd;
	struct stat status;
	struct elf_file *elf;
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
