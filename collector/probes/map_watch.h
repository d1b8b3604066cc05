/*
 * Learns which files processes have mapped as code. /proc gives the mappings that exist now. perf's
 * side-band records give all later ones, even those of a process that exits at once.
 */
#pragma once

#include <stdint.h>

#include "common/base/cleanup.h"

struct code_map {
	uint64_t start, length, offset, inode;
	const char *path;
	uint64_t device; /* only from a scan */
};

struct map_change {
	enum {
		MAP_ADDED,
		MAP_FORKED,
		MAP_EXECUTED,
		MAP_EXITED,
	} kind;
	int32_t pid;
	int32_t parent_pid;  /* MAP_FORKED */
	struct code_map map; /* MAP_ADDED */
};

/* The change is valid until the function returns. */
typedef void map_listener(void *context, const struct map_change *change);

/* Reports each map that the process has now. */
void map_watch_scan(int32_t pid, map_listener *listener, void *context);
/* The same, with the code that is no file's: its inode is 0. */
void map_watch_scan_all(int32_t pid, map_listener *listener, void *context);

struct map_watch;

/* Where perf events are refused, the watch reports nothing. */
struct map_watch *map_watch_new(void);
void map_watch_free(struct map_watch *watch);
DEFINE_AUTO(map_watch)

/* Reports, in time order, the changes on the whole machine since the last call. */
void map_watch_poll(struct map_watch *watch, map_listener *listener, void *context);
