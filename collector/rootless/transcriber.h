/*
 * Turns perf's records of the command's threads, taken in time order, into each CPU's events. Perf
 * sees a thread from the command's exec to the thread's exit, and those edges become switches:
 *
 *	perf	exec                  out   in   exit
 *	events	fork, in, exec, name  out   in   exit, out
 */
#pragma once

#include "collector/rootless/page_writer.h"
#include "collector/rootless/process_notes.h"
#include "collector/samples/perf_record.h"

struct transcribed_cpu {
	struct page_writer writer;
	int32_t tid; /* the thread that is on it, or 0 */
};

/* Set `processes`, and zero the rest. */
struct transcriber {
	struct process_notes *processes;
	ARRAY(struct transcribed_cpu) cpus; /* by number */
	struct idmap exited;		    /* tids */
	int64_t events, lost;
};

void transcriber_cleanup(struct transcriber *transcriber);
/* `number` is the CPU's. */
void transcriber_take(struct transcriber *transcriber, int number,
		      const struct perf_record *record);
/* Records are missing after the CPU's last. `count` may be NOTE_UNKNOWN. */
void transcriber_lose(struct transcriber *transcriber, int number, int64_t count);
