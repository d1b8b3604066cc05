/*
 * The traced functions of a recording. Their events go to an instance of their own, which is made
 * with the first of them, and which keeps only the scope's calls.
 */
#pragma once

#include "collector/probes/request.h"
#include "collector/spool/journal.h"
#include "collector/tasks/scope.h"

struct probes;

/* Borrows every pointer. `buffer_bytes` and `wakeup_fd` are as in struct calls_instance. */
struct probes *probes_new(const char *instance_name, int64_t buffer_bytes,
			  const struct probe_settings *settings, struct scope *scope,
			  struct journal *journal, int wakeup_fd);
/* Turns tracing off, and drains what is pending. The watchdog removes the probes. */
void probes_free(struct probes *probes);

/* Traces all of the functions, or none. */
int probes_add(struct probes *probes, const struct probe_settings *wanted, struct error *err);
int probes_remove(struct probes *probes, const struct probe_settings *unwanted, struct error *err);
/* Call it once scope_note_members() has found the members that were there before the recording. */
void probes_admit_members(struct probes *probes);
/* How many functions are being traced. */
size_t probes_count(const struct probes *probes);

/* Applies --max-rate and --max-calls, and follows new mappings. Call it several times a second. */
void probes_tick(struct probes *probes);
/* These do for the calls' drain, if there is one, what the functions in drain.h do. */
void probes_wake_drain(struct probes *probes, const struct cpulist *online);
void probes_rescue_threads(struct probes *probes);
int64_t probes_reached_ts(const struct probes *probes);
/* Entries and returns that the kernel dropped. */
int64_t probes_lost(const struct probes *probes);
