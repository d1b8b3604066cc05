/*
 * Passes the files that hold a process's code to the unwinder, as soon as they are mapped. An open
 * file would make an unmount fail, so off the root mount it is copied and closed at once, if it is
 * small enough. Nothing in a file is parsed here.
 */
#pragma once

#include "collector/probes/map_watch.h"
#include "collector/samples/mounts.h"
#include "collector/samples/sampled_tasks.h"
#include "collector/samples/unwinder_link.h"

struct code_files {
	struct unwinder_link *link;
	struct idmap sent; /* the files that were passed in this batch: for maps before what time */
	struct idmap lasting; /* the versions of those that the unwinder keeps beyond a batch */
	struct idmap copies;  /* which of those are copies */
	unsigned batches;
	struct mounts mounts;
	int64_t start_ts;
	int64_t old_bytes,
		young_bytes; /* of the copies, by whether the file is from before the start */
};

/* Call it before the workload starts. */
void code_files_init(struct code_files *files, struct unwinder_link *link);
void code_files_cleanup(struct code_files *files);

/* `tid` is a thread of the process, as its first may have ended. `ts` is when the map was made, or
 * 0. */
void code_files_add_map(struct code_files *files, struct sampled_process *process, int32_t tid,
			const struct code_map *map, int64_t ts);
/* Passes all the maps of a process, unless the unwinder has them. */
void code_files_introduce(struct code_files *files, struct sampled_process *process, int32_t tid);
/* Notes that the process has code that is no file's. */
void code_files_expect_jit(struct code_files *files, struct sampled_process *process, int32_t tid);
/* Passes the process's perf-PID.map, if it has one by now. It is looked for only now and then. */
void code_files_find_jit_map(struct code_files *files, struct sampled_process *process,
			     bool is_last_chance);
void code_files_end_batch(struct code_files *files);
