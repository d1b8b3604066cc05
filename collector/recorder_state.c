#include "collector/recorder_state.h"

#include "common/base/clock.h"
#include "common/tracefile/facts.h"

void recorder_request_stop(struct recorder *recorder, const char *reason)
{
	const char *none = NULL;

	atomic_compare_exchange_strong(&recorder->stop_reason, &none, reason);
	wakeup_fd_signal(recorder->wakeup_fd);
}

struct instance_counts recorder_count(const struct recorder *recorder)
{
	if (!recorder->rootless)
		return instance_count(recorder->instance);
	return (struct instance_counts){ recorder->rootless->transcriber.events,
					 recorder->rootless->transcriber.lost };
}

void recorder_update_counts(struct recorder *recorder)
{
	struct instance_counts counts = recorder_count(recorder);

	recorder->state.events = counts.events;
	recorder->state.lost = counts.lost;
	recorder->state.elapsed_ns = clock_now_ns() - recorder->start_ts;
	recorder->state.bytes = journal_size(recorder->journal);
	if (recorder->probes)
		recorder->state.functions = (int64_t)probes_count(recorder->probes);
}

void recorder_rescue_threads(struct recorder *recorder)
{
	drain_rescue_threads(recorder->drain);
	probes_rescue_threads(recorder->probes);
	exec_listeners_rescue_threads(recorder->scope.listeners);
}

void recorder_write_notes(struct recorder *recorder)
{
	pid_t pid = atomic_exchange(&recorder->command_pid, 0);

	if (pid)
		scope_note_command(&recorder->scope, pid, recorder->command_ts);
	scope_read_connector(&recorder->scope);
	journal_add_notes(recorder->journal, &recorder->notes);
}

void recorder_note_end(const struct recorder *recorder, int64_t ts, const char *reason,
		       struct note_buffer *end_notes)
{
	note_buffer_add(end_notes, &(struct note){ .kind = NOTE_STOP, .ts = ts });
	note_buffer_fact(end_notes, FACT_STOP_REASON, "%s", reason);
	if (recorder->was_interrupted)
		note_buffer_fact(end_notes, FACT_INTERRUPTED, "1");
	/* A flight recorder may have dropped the losses, so the total would mislead. */
	if (!recorder->settings->ring_bytes)
		note_buffer_fact(end_notes, FACT_LOST_EVENTS, "%lld",
				 (long long)recorder->state.lost);
}
