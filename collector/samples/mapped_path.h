/*
 * Opens a file that a process has mapped: through the process, so that it may be deleted or lie in
 * another mount namespace; or else by its path. These yield a descriptor, or -1.
 */
#pragma once

#include <sys/stat.h>

#include "collector/probes/map_watch.h"
#include "collector/samples/mounts.h"

/* A map, and who made it. */
struct mapping {
	const struct code_map *map;
	int32_t tid, parent_pid;
	int64_t ts; /* 0 if it was found in /proc */
};

int mapped_path_open(struct mounts *mounts, const struct mapping *mapping);
/* A path is the workload's to change, so no link in it is followed, and nothing is opened yet. */
int mapped_path_locate(int root, const char *path);
/* Opens what was located, unless it is a device, a pipe or the like. */
int mapped_path_open_regular(int located, struct stat *status);
