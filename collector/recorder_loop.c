#include "collector/recorder_loop.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>

#include "collector/checkpoint.h"
#include "collector/mirror.h"
#include "collector/recorder_requests.h"
#include "collector/segment.h"
#include "common/base/clock.h"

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
	sampler_renew_cpus(recorder->sampler);
}

static void sample_counters(struct recorder *recorder, bool is_last)
{
	counter_watch_sample(&recorder->counters, &recorder->notes, is_last);
	memory_watch_sample(&recorder->memory, &recorder->scope, recorder->settings->profile,
			    &recorder->notes);
}

static const char *journal_stop_reason(struct recorder *recorder)
{
	enum journal_state state = journal_state(recorder->journal, &recorder->state.err);

	if (state != JOURNAL_FAILED)
		return state == JOURNAL_AT_LIMIT ? STOP_MAX_SIZE : NULL;
	recorder->state.rc = -EIO;
	return journal_ran_out_of_space(recorder->journal) ? STOP_DISK_FULL : STOP_WRITE_ERROR;
}

const char *recorder_loop_limit_reached(struct recorder *recorder)
{
	const struct settings *settings = recorder->settings;

	if (settings->duration_ns && clock_now_ns() - recorder->start_ts >= settings->duration_ns)
		return STOP_DURATION;
	if (settings->max_events && recorder_count(recorder).events >= settings->max_events)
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
		mirror_maintain(recorder);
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

	/* A live view shows whole seconds, and is left running on idle machines. */
	recorder->cgroups.least_scan_rest_ns = settings->path ? 0 : NS_PER_S;
	while (!recorder->stop_reason) {
		wait_and_dispatch(recorder, MIN(tick_ts, end_ts));

		int64_t now = clock_now_ns();
		const char *reason = recorder_loop_limit_reached(recorder);

		if (reason)
			recorder_request_stop(recorder, reason);
		if (reason || now < tick_ts)
			continue;
		tick_ts = now + TICK_NS - (now - recorder->start_ts) % TICK_NS;
		recorder_rescue_threads(recorder);
		scope_sample(&recorder->scope);
		cgroup_watch_tick(&recorder->cgroups, &recorder->notes);
		sampler_admit(recorder->sampler, &recorder->scope);
		sample_counters(recorder, false);
		watch_cpus(recorder);
		probes_tick(recorder->probes);
		if (now >= flush_ts) {
			flush_ts = tick_ts - TICK_NS + flush_ns;
			checkpoint_wake_drains(recorder);
		}
	}
}

/* Yields the time at which the recording ends. */
static int64_t stop_and_drain(struct recorder *recorder)
{
	scope_sample(&recorder->scope);
	cgroup_watch_sample(&recorder->cgroups, &recorder->notes);
	sample_counters(recorder, true);
	watch_cpus(recorder);
	instance_mark(recorder->instance, &(struct marker){ .kind = MARKER_STOP },
		      &(struct error){ 0 });

	int64_t ts = clock_now_ns();

	instance_set_tracing(recorder->instance, false);

	int64_t lost_calls = probes_lost(recorder->probes);

	probes_free(MOVE(recorder->probes));
	drain_free(MOVE(recorder->drain));
	sampler_free(MOVE(recorder->sampler));
	if (lost_calls)
		note_buffer_warn(
			&recorder->notes,
			"%s entries and returns of traced functions were lost. Record again with "
			"a larger --buffer-size.",
			units_count(lost_calls).text);
	recorder_write_notes(recorder);
	if (recorder->settings->ring_bytes)
		mirror_finish(recorder);
	return ts;
}

void recorder_loop_close_journal(struct recorder *recorder, int64_t ts)
{
	AUTO(note_buffer) struct note_buffer end_notes = { 0 };
	struct session_state *state = &recorder->state;
	const char *journal_reason = journal_stop_reason(recorder);

	recorder_update_counts(recorder);
	if (journal_reason)
		ts = journal_checkpoint_ts(recorder->journal);
	recorder->end_ts = ts;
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

	/* If even this fails, the file has no end record, and is rightly read as unfinished. */
	journal_close(recorder->journal, &end_notes, &(struct error){ 0 });
}

void *recorder_loop_run(void *argument)
{
	struct recorder *recorder = argument;

	thread_raise_priority();
	thread_pin(pthread_self(), -1);
	run_until_stopped(recorder);
	recorder_loop_close_journal(recorder, stop_and_drain(recorder));
	wakeup_fd_signal(recorder->ended_fd);
	return NULL;
}
