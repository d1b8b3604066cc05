/* Threads that move an instance's pages into the journal, compressed. */
#pragma once

#include "collector/os/threads.h"
#include "collector/spool/journal.h"
#include "collector/tracefs/instance.h"

#define DRAIN_CPUS_PER_THREAD 8

struct drain;

/*
 * Borrows the instance and the journal. Signals `wakeup_fd` whenever drain_reached_ts() may have
 * advanced.
 */
int drain_start(const struct instance *instance, enum tracefile_instance kind,
		struct journal *journal, int wakeup_fd, struct drain **out, struct error *err);
/* Takes what is pending, partial pages too, and ends the threads. Turn tracing off first. */
void drain_free(struct drain *drain);
DEFINE_AUTO(drain)

/*
 * Makes the threads read all that is pending, without waiting for them. CPUs that are new in
 * `online` are read from now on.
 */
void drain_wake(struct drain *drain, const struct cpulist *online);
/* Call it now and then: see thread_rescue(). */
void drain_rescue_threads(struct drain *drain);
/* Every event before this time is in the journal, or was lost. */
int64_t drain_reached_ts(const struct drain *drain);
