/*
 * Records the scope's user stacks: --profile code. The sampler's thread reads perf's rings and
 * whatever in /proc needs privilege, and a process with none, the unwinder, names the frames. Both
 * run at normal priority. No failure here ends a recording: each is a warning in it.
 *
 * The functions accept NULL, for a recording with no code.
 */
#pragma once

#include "collector/spool/journal.h"
#include "collector/tasks/scope.h"
#include "common/base/invoker.h"

struct sampler;

/*
 * Whether a scope's stacks can be taken here behind a gate, and so at a cost that suits a default;
 * or root is refused perf events, which sampler_new() must then tell.
 */
bool sampler_suits_default(void);

/*
 * Forks the unwinder, so call it before any thread is started, and before scope_init(). Borrows
 * `scope`. Yields NULL, with a warning in `notes`, if no stacks can be taken here.
 * `has_same_pids` says that perf, /proc and the recording's events agree on pids.
 */
struct sampler *sampler_new(const struct scope_settings *scope, const struct invoker *invoker,
			    bool has_same_pids, struct note_buffer *notes);
/* Stops sampling, and waits until the samples are in the journal. */
void sampler_free(struct sampler *sampler);

/* The unwinder's pid, or 0. */
pid_t sampler_unwinder(const struct sampler *sampler);

/* See gate_open(). It does not accept NULL. */
void sampler_open_gate(struct sampler *sampler, const char *fork_format);
/*
 * Returns once the scope is being sampled. For a command, call it on the thread that will fork
 * that; in any case, that thread must outlive the sampler. Borrows the journal.
 */
void sampler_start(struct sampler *sampler, struct scope *scope, struct journal *journal,
		   struct note_buffer *notes);
/* The child that becomes the command calls this, just before its exec. */
void sampler_admit_self(const struct sampler *sampler);
/* Call it when a CPU has come online. */
void sampler_renew_cpus(struct sampler *sampler);
/* Has the processes that have joined the scope's cgroup sampled too. */
void sampler_admit(struct sampler *sampler, struct scope *scope);
/* Makes what follows readable by itself, with a new sample for each wait that is going on. */
void sampler_begin_segment(struct sampler *sampler);
/* Waits, for a few seconds at most, until the samples so far are in the journal. */
void sampler_flush(struct sampler *sampler);
