/*
 * Notes each thread's cgroup, and the counters of each cgroup that has a CPU quota, by reading the
 * hierarchy that has the cpu controller. A move between two readings has its own tracepoint.
 */
#pragma once

#include "collector/spool/note_buffer.h"
#include "collector/tasks/cgroup.h"
#include "collector/tracefs/instance.h"
#include "common/base/interner.h"

struct watched_cgroup {
	ino_t inode;		   /* a cgroup that is made again under its old path has another */
	int64_t seen_ts;	   /* the last scan that found it */
	struct cgroup_quota quota; /* at that scan */
	bool is_counted;	   /* it has had a quota, so its counters are read */
	int64_t last[CGROUP_COUNTERS];	 /* the kernel's, at the last reading */
	int64_t totals[CGROUP_COUNTERS]; /* their growth since the first */
};

struct pacing {
	int64_t done_ts, cost_ns; /* of the last turn */
};

/* A zeroed one notes nothing. */
struct cgroup_watch {
	struct cgroup_mount mount;
	struct interner folders;	      /* below the mount, so "" is the top one */
	ARRAY(struct watched_cgroup) cgroups; /* by a folder's number - 1 */
	struct idmap members;		      /* by tid: a folder's number, at the last scan */
	bool sees_top;			      /* the mount shows the whole hierarchy */
	int64_t scan_ts;
	struct pacing scans, readings;
	int64_t least_scan_rest_ns; /* between the ticks' scans; the caller may set it */
};

/* Finds the hierarchy. True if its moves can be traced, which is then set up but not enabled. */
bool cgroup_watch_open(struct cgroup_watch *watch, struct instance *instance);
void cgroup_watch_cleanup(struct cgroup_watch *watch);

/* Adds to `start_notes` all that a recording needs to begin here, and to `notes` what has changed.
 */
void cgroup_watch_note_start(struct cgroup_watch *watch, struct note_buffer *notes,
			     struct note_buffer *start_notes);
/* Notes what has changed. With many cgroups it skips turns, to keep to 2% of a CPU. */
void cgroup_watch_tick(struct cgroup_watch *watch, struct note_buffer *notes);
/* The same at a recording's end, where the counters are always read. */
void cgroup_watch_sample(struct cgroup_watch *watch, struct note_buffer *notes);
