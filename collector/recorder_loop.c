#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>

#include "collector/recorder_state.h"
#include "common/base/clock.h"
#include "common/tracefile/facts.h"

#define TICK_NS (100 * NS_PER_MS)
#define DEFAULT_FLUSH_NS (500 * NS_PER_MS)
#define FLUSH_TIMEOUT_NS (5 * NS_PER_S)

void recorder_request_stop(struct recorder *recorder, const char *reason)
{
	const char *none = NULL;

	atomic_compare_exchange_strong(&recorder->stop_reason, &none, reason);
	wakeup_fd_signal(recorder->wakeup_fd);
}

void recorder_update_counts(struct recorder *recorder)
{
	struct instance_counts counts = instance_count(recorder->instance);

	recorder->state.events = counts.events;
	recorder->state.lost = counts.lost;
	recorder->state.elapsed_ns = clock_now_ns() - recorder->start_ts;
	recorder->state.bytes = journal_size(recorder->journal);
	if (recorder->probes)
		recorder->state.functions = (int64_t)probes_count(recorder->probes);
}

static void checkpoint_wake_drains(struct recorder *recorder)
{
	drain_wake(recorder->drain, &recorder->online);
	probes_wake_drain(recorder->probes, &recorder->online);
}

static void recorder_rescue_threads(struct recorder *recorder)
{
	drain_rescue_threads(recorder->drain);
	probes_rescue_threads(recorder->probes);
	exec_listeners_rescue_threads(recorder->scope.listeners);
}

static void recorder_write_notes(struct recorder *recorder)
{
	pid_t pid = atomic_exchange(&recorder->command_pid, 0);

	if (pid)
		scope_note_command(&recorder->scope, pid, recorder->command_ts);
	scope_read_connector(&recorder->scope);
	journal_add_notes(recorder->journal, &recorder->notes);
}

static void checkpoint_write(struct recorder *recorder)
{
	int64_t main_ts = drain_reached_ts(recorder->drain),
		calls_ts = probes_reached_ts(recorder->probes);
	int64_t ts = MIN(main_ts, calls_ts);

	if (ts <= MAX(recorder->checkpoint_ts, recorder->start_ts))
		return;
	recorder->checkpoint_ts = ts;
	recorder_write_notes(recorder);
	journal_add(recorder->journal, &(struct piece){ .kind = PIECE_CHECKPOINT, .ts = ts });
}

int64_t checkpoint_now(struct recorder *recorder)
{
	int64_t ts = clock_now_ns();

	checkpoint_wake_drains(recorder);
	for (int64_t progress_ts = ts;
	     recorder->checkpoint_ts < ts && clock_now_ns() - progress_ts < FLUSH_TIMEOUT_NS;) {
		if (wakeup_fd_wait(recorder->wakeup_fd, TICK_NS / NS_PER_MS)) {
			checkpoint_write(recorder);
			progress_ts = clock_now_ns();
		}
		recorder_rescue_threads(recorder);
	}
	return recorder->checkpoint_ts;
}

static void watch_cpus(struct recorder *recorder)
{
	struct cpulist online = sysfile_cpus("online");

	if (memcmp(&online, &recorder->online, sizeof(online)) == 0)
		return;
	for (unsigned cpu = 0; cpu < MAX_CPUS; cpu++)
		if (cpulist_has(&online, cpu) != cpulist_has(&recorder->online, cpu))
			note_buffer_pair(&recorder->notes, NOTE_CPU_ONLINE, clock_now_ns(), cpu,
					 cpulist_has(&online, cpu));
	recorder->online = online;
	checkpoint_wake_drains(recorder);
}

static void segment_rewrite_spool(struct recorder *recorder, bool whole_ring)
{
	struct error err;
	int fd = output_new_spool(&recorder->output, &err);
	int rc = fd < 0 ? fd : journal_move(recorder->journal, fd, whole_ring, &err);

	if (fd >= 0)
		output_adopt_spool(&recorder->output, fd, rc == 0);
	if (rc < 0)
		journal_fail(recorder->journal, &err);
}

static void segment_begin_if_due(struct recorder *recorder)
{
	if (!journal_wants_segment(recorder->journal))
		return;
	recorder_write_notes(recorder);
	journal_begin_segment(recorder->journal);
	segment_write_start_notes(recorder);
	if (journal_wants_new_spool(recorder->journal))
		segment_rewrite_spool(recorder, false);
}

static const char *journal_stop_reason(struct recorder *recorder)
{
	enum journal_state state = journal_state(recorder->journal, &recorder->state.err);

	if (state != JOURNAL_FAILED)
		return state == JOURNAL_AT_LIMIT ? STOP_MAX_SIZE : NULL;
	recorder->state.rc = -EIO;
	return strstr(recorder->state.err.text, strerror(ENOSPC)) ||
			       strstr(recorder->state.err.text, strerror(EDQUOT))
		       ? STOP_DISK_FULL
		       : STOP_WRITE_ERROR;
}

static const char *limit_reached(struct recorder *recorder)
{
	const struct settings *settings = recorder->settings;

	if (settings->duration_ns && clock_now_ns() - recorder->start_ts >= settings->duration_ns)
		return STOP_DURATION;
	if (settings->max_events &&
	    instance_count(recorder->instance).events >= settings->max_events)
		return STOP_MAX_EVENTS;
	if (settings->until_exit && recorder->until_exit_fd < 0 &&
	    kill(settings->until_exit, 0) < 0 && errno == ESRCH)
		return STOP_UNTIL_EXIT;
	return journal_stop_reason(recorder);
}

static void wait_and_dispatch(struct recorder *recorder, int64_t until_ts)
{
	const struct connector *connector = &recorder->scope.connector;
	enum {
		FORKS_AND_EXITS,
		WAKEUP,
		CLIENT,
		UNTIL_EXIT
	};
	struct pollfd fds[] = {
		[FORKS_AND_EXITS] = { connector->has_large_buffer ? -1 : connector->fork_exit_fd,
				      POLLIN, 0 },
		[WAKEUP] = { recorder->wakeup_fd, POLLIN, 0 },
		[CLIENT] = { recorder->session.listener, POLLIN, 0 },
		[UNTIL_EXIT] = { recorder->until_exit_fd, POLLIN, 0 },
	};

	poll(fds, LENGTH_OF(fds), clock_ms_until(until_ts));
	if (fds[FORKS_AND_EXITS].revents)
		scope_read_connector(&recorder->scope);
	if (fds[WAKEUP].revents && wakeup_fd_wait(recorder->wakeup_fd, 0)) {
		checkpoint_write(recorder);
		segment_begin_if_due(recorder);
	}
	if (fds[CLIENT].revents)
		recorder_requests_serve(recorder);
	if (fds[UNTIL_EXIT].revents)
		recorder_request_stop(recorder, STOP_UNTIL_EXIT);
}

static void run_until_stopped(struct recorder *recorder)
{
	const struct settings *settings = recorder->settings;
	int64_t flush_ns = settings->flush_ns ? settings->flush_ns : DEFAULT_FLUSH_NS;
	int64_t end_ts =
		settings->duration_ns ? recorder->start_ts + settings->duration_ns : INT64_MAX;
	int64_t tick_ts = recorder->start_ts + TICK_NS, flush_ts = recorder->start_ts + flush_ns;

	while (!recorder->stop_reason) {
		wait_and_dispatch(recorder, MIN(tick_ts, end_ts));

		int64_t now = clock_now_ns();
		const char *reason = limit_reached(recorder);

		if (reason)
			recorder_request_stop(recorder, reason);
		if (reason || now < tick_ts)
			continue;
		tick_ts = now + TICK_NS - (now - recorder->start_ts) % TICK_NS;
		recorder_rescue_threads(recorder);
		scope_sample(&recorder->scope);
		watch_cpus(recorder);
		probes_tick(recorder->probes);
		if (now >= flush_ts) {
			flush_ts = tick_ts - TICK_NS + flush_ns;
			checkpoint_wake_drains(recorder);
		}
	}
}

void recorder_note_end(const struct recorder *recorder, int64_t ts, const char *reason,
		       struct note_buffer *end_notes)
{
	note_buffer_add(end_notes, &(struct note){ .kind = NOTE_STOP, .ts = ts });
	note_buffer_fact(end_notes, FACT_STOP_REASON, "%s", reason);
	/* What a ring has dropped may hold some of the losses. */
	if (!recorder->settings->ring_bytes)
		note_buffer_fact(end_notes, FACT_LOST_EVENTS, "%lld",
				 (long long)recorder->state.lost);
}

/* Yields the time at which the recording ends. */
static int64_t stop_and_drain(struct recorder *recorder)
{
	scope_sample(&recorder->scope);
	watch_cpus(recorder);
	instance_mark(recorder->instance, &(struct marker){ .kind = MARKER_STOP },
		      &(struct error){ 0 });

	int64_t ts = clock_now_ns();

	instance_set_tracing(recorder->instance, false);

	int64_t lost_calls = probes_lost(recorder->probes);

	probes_free(MOVE(recorder->probes));
	drain_free(MOVE(recorder->drain));
	if (lost_calls)
		note_buffer_warn(
			&recorder->notes,
			"%s entries and returns of traced functions were lost. Record again with "
			"a larger --buffer-size.",
			units_count(lost_calls).text);
	recorder_write_notes(recorder);
	if (recorder->settings->ring_bytes)
		segment_rewrite_spool(recorder, true);
	return ts;
}

static void close_journal(struct recorder *recorder, int64_t ts)
{
	AUTO(note_buffer) struct note_buffer end_notes = { 0 };
	struct session_state *state = &recorder->state;
	const char *journal_reason = journal_stop_reason(recorder);

	recorder_update_counts(recorder);
	if (journal_reason)
		ts = journal_checkpoint_ts(recorder->journal);
	state->elapsed_ns = ts - recorder->start_ts;
	snprintf(state->stop_reason, sizeof(state->stop_reason), "%s",
		 journal_reason ? journal_reason : recorder->stop_reason);
	recorder_note_end(recorder, ts, state->stop_reason, &end_notes);
	if (state->rc < 0) {
		note_buffer_warn(&end_notes,
				 "Recording stopped early (%s), and what came later is missing.",
				 state->err.text);
		error_prefix(&state->err, "recording stopped after %s",
			     units_duration(state->elapsed_ns).text);
		error_advise(&state->err,
			     "What was written is kept in %s. Next time make room, or use "
			     "--max-size or --ring.",
			     state->file);
	}
	output_release_reserve(&recorder->output);

	/* If even this fails, the file reads as unfinished, which is the truth. */
	journal_close(recorder->journal, &end_notes, &(struct error){ 0 });
}

void *recorder_loop_run(void *argument)
{
	struct recorder *recorder = argument;

	thread_raise_priority();
	thread_pin(pthread_self(), -1);
	run_until_stopped(recorder);
	close_journal(recorder, stop_and_drain(recorder));
	wakeup_fd_signal(recorder->ended_fd);
	return NULL;
}
