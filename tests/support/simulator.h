/*
 * A toy kernel: it runs a script on some CPUs, round robin, and emits the events that Linux and
 * percept's collector would. It keeps its own account of each task's time, which the analyzer's can
 * be held to. script.h has the language.
 *
 *	cpus 2
 *	make -j2: work 1ms; spawn cc; spawn cc; join; exit 2
 *	cc a.c: repeat 3; work 5ms; disk 1ms; end
 */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/array.h"

struct simulated_task {
	int32_t tid;
	int64_t running_ns, runnable_ns, io_ns, switches;
	bool is_outside;
	char label[24]; /* of its line in the script, if that has one */
};

typedef ARRAY(struct simulated_task) simulated_list;

/* A function's true time, over the scope's tasks. Its own is as the last frame of a "stack" step.
 */
struct simulated_function {
	char name[48];
	int64_t running_ns, blocked_ns;
	int64_t system_ns, spinning_ns;		    /* parts of running_ns */
	int64_t total_running_ns, total_blocked_ns; /* with all that it calls */
};

typedef ARRAY(struct simulated_function) simulated_functions;

/*
 * Returns the length of the recording, and appends each task's account to `accounts`. `emit` may be
 * NULL. Exits with status 2 on a script that is bad, gets stuck or passes a limit.
 */
int64_t simulate(const char *script, void (*emit)(void *context, const struct event *event),
		 void *context, simulated_list *accounts);
/* The same, and it adds each function's account to `functions`. */
int64_t simulate_code(const char *script, void (*emit)(void *context, const struct event *event),
		      void *context, simulated_list *accounts, simulated_functions *functions);
/* The account of the function of that name, which is added if there is none. */
struct simulated_function *simulated_function(simulated_functions *functions, struct slice name);
