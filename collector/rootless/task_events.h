/*
 * The events of a recording without root, in the system "percept". They are written like the
 * kernel's, with their formats, so trace-cmd shows them. All but perf_switch have the name of the
 * tracepoint that tells the same, and those of its fields that perf gives.
 */
#pragma once

#include "collector/rootless/page_writer.h"
#include "collector/spool/journal.h"

enum departure {
	DEPARTURE_PREEMPTED = 0,
	DEPARTURE_BLOCKED = 1,
	DEPARTURE_DEAD = 2,
};

void task_events_add_formats(struct journal *journal);

void task_events_switch_in(struct page_writer *cpu, int64_t ts, int32_t tid);
void task_events_switch_out(struct page_writer *cpu, int64_t ts, int32_t tid, enum departure how);
/* `parent_tid` is 0 for one that is not recorded. */
void task_events_fork(struct page_writer *cpu, int64_t ts, int32_t parent_tid, int32_t tid,
		      bool is_thread);
void task_events_exec(struct page_writer *cpu, int64_t ts, int32_t old_tid, int32_t tid);
/* `writer_tid` is on the CPU. */
void task_events_rename(struct page_writer *cpu, int64_t ts, int32_t writer_tid, int32_t tid,
			const char *name);
void task_events_exit(struct page_writer *cpu, int64_t ts, int32_t tid);
