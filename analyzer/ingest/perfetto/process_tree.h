/*
 * What a trace's process trees say of its threads. Perfetto reads /proc some time after a thread
 * first shows, and again after it takes a new name, so a reading cannot simply be passed on at its
 * own time. A tid's births, execs and exits cut its time into lives, and each life gets the last
 * reading that falls in it:
 *
 *	10 fork    12 "zygote"    15 "com.app"    30 exit    50 fork    51 exec    52 "ls -l"
 *
 * From 10 this pid is "com.app", and from 51 "ls -l". A reading with no time is of the last life.
 */
#pragma once

#include "analyzer/ingest/event.h"

/* A command line is cut here. */
#define PROCESS_TREE_MAX_ARGUMENT_BYTES 65536
#define PROCESS_TREE_NO_TS INT64_MAX
/* The most events that process_tree_describe() writes: two for each of two threads. */
#define PROCESS_TREE_MAX_EVENTS 4

struct process_tree;

struct process_tree *process_tree_new(void);
void process_tree_free(struct process_tree *tree);

/* While the trace is read. They take a ProcessTree, a TrackDescriptor and any of the kernel's
 * events. */
void process_tree_add(struct process_tree *tree, struct slice message, int64_t boot_ts);
void process_tree_add_track(struct process_tree *tree, struct slice track);
void process_tree_add_event(struct process_tree *tree, const struct event *event);

/* Ends the adding. The offset, added to an event's ts, gives the time since boot. */
void process_tree_finish(struct process_tree *tree, int64_t boot_offset_ns);

/*
 * Takes each event in order of time. Writes an EVENT_TASK and an EVENT_ARGV, which are to follow
 * it, for the threads that it is the first to show. Returns their number. They borrow from `tree`.
 */
int process_tree_describe(struct process_tree *tree, const struct event *event, struct event *out);
