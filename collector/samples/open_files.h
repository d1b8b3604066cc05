/*
 * What a process's descriptors stood for when a sample was taken. A descriptor can be looked at
 * only some milliseconds later, when its number may have been closed and used again, and a wrong
 * name is worse than none. So a look counts only if one of these holds:
 *
 *	the thread is still in that wait, which the caller checks;
 *	a look before the sample found the same pipe or socket, whose inode is never reused;
 *	a look before the sample found the same file, and inotify has seen no close of it since;
 *	many looks have found that file and no other, as when a log is opened for each write.
 */
#pragma once

#include "common/base/array.h"
#include "common/base/buffer.h"
#include "common/base/idmap.h"

/* What was last found behind one descriptor. */
struct open_file {
	uint64_t identity;
	int64_t found_ts;   /* when it was first found there */
	int64_t watched_ts; /* when `watch` was set */
	int64_t counted_ts; /* of the last of its `looks` */
	unsigned looks, watches;
	int watch;
	bool has_changed; /* the descriptor has stood for something else */
};

/* One process's. A zeroed one is empty. */
struct open_files {
	ARRAY(struct open_file) files;
	struct idmap file_of_fd;
};

/* The files that inotify has not yet seen closed. A zeroed one is empty. */
struct close_watch {
	bool has_fd;
	int fd;
	struct idmap open;
};

void open_files_cleanup(struct open_files *files);
void close_watch_cleanup(struct close_watch *watch);

enum look {
	LOOK_FAILED,
	LOOK_TRUE_NOW,
	LOOK_TRUE_THEN, /* at the sample's time too */
};

/* Puts in `target` what /proc/TID/fd/FD links to. */
enum look open_files_look(struct open_files *files, struct close_watch *watch, int32_t tid, int fd,
			  int64_t sample_ts, struct buffer *target);
