/*
 * A toy kernel: it runs a script on some CPUs, round robin, and emits the events that Linux would.
 * It keeps its own account of each task's time, which the analyzer's can be held to.
 *
 *	cpus 2
 *	make -j2: work 1ms; spawn cc; spawn cc; join; exit 2
 *	cc a.c: repeat 3; work 5ms; disk 1ms; end
 *
 * The first task is the command. A line is a command line, a colon, and steps:
 *	work T | sleep T | disk T | net T | pin CPU | exit CODE | mark TEXT
 *	spawn NAME | thread NAME | join | lock | unlock | send Q | receive Q | repeat N ... end
 *	enter FUNCTION | leave FUNCTION
 * NAME is the start of a line. Queues are numbered and hold two items. A line that starts with
 * "outside " is a task beyond the scope, there from the start.
 */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/array.h"

struct simulated_task {
	int32_t tid;
	int64_t running_ns, runnable_ns, io_ns, switches;
};

typedef ARRAY(struct simulated_task) simulated_list;

/* Exits on a bad script. Appends each task's account to `accounts`. */
void simulate(const char *script, void (*emit)(void *context, const struct event *event),
	      void *context, simulated_list *accounts);
