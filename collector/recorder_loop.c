#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>

#include "collector/recorder_state.h"
#include "common/base/clock.h"
#include "common/tracefile/facts.h"

#define TICK_NS (100 * NS_PER_MS)
#define DEFAULT_FLUSH_NS (500 * NS_PER_MS)
#define FLUSH_PATIENCE_NS (5 * NS_PER_S)

void keeper_stop(struct recorder *recorder, const char *reason)
{
	const char *none = NULL;

	atomic_compare_exchange_strong(&recorder->stop_reason, &none, reason);
	bell_ring(recorder->bell);
}

void keeper_count(struct recorder *recorder)
{
	struct instance_counts counts = instance_count(recorder->instance);

	recorder->state.events = counts.events;
	recorder->state.lost = counts.lost;
	recorder->state.elapsed_ns = clock_now_ns() - recorder->start_ts;
	recorder->state.bytes = journal_size(recorder->journal);
	if (recorder->probes)
		recorder->state.functions = (int64_t)probes_count(recorder->probes);
}

static void kick(struct recorder *recorder)
{
	drain_kick(recorder->drain, &recorder->online);
	probes_kick(recorder->probes, &recorder->online);
}

static void tend(struct recorder *recorder)
{
	drain_tend(recorder->drain);
	probes_tend(recorder->probes);
	listeners_tend(recorder->scope.listeners);
}

static void write_notes(struct recorder *recorder)
{
	pid_t pid = atomic_exchange(&recorder->command_pid, 0);

	if (pid)
		scope_note_command(&recorder->scope, pid, recorder->command_ts);
	scope_listen(&recorder->scope);
	journal_add_notes(recorder->journal, &recorder->notes);
}

static void write_checkpoint(struct recorder *recorder)
{
	int64_t main_ts = drain_reached_ts(recorder->drain),
		calls_ts = probes_reached_ts(recorder->probes);
	int64_t ts = MIN(main_ts, calls_ts);

	if (ts <= MAX(recorder->checkpoint_ts, recorder->start_ts))
		return;
	recorder->checkpoint_ts = ts;
	write_notes(recorder);
	journal_add(recorder->journal, &(struct piece){ .kind = PIECE_CHECKPOINT, .ts = ts });
}

int64_t keeper_flush(struct recorder *recorder)
{
	int64_t ts = clock_now_ns();

	kick(recorder);
	for (int64_t heard_ts = ts;
	     recorder->checkpoint_ts < ts && clock_now_ns() - heard_ts < FLUSH_PATIENCE_NS;) {
		if (bell_wait(recorder->bell, TICK_NS / NS_PER_MS)) {
			write_checkpoint(recorder);
			heard_ts = clock_now_ns();
		}
		tend(recorder);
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
	kick(recorder);
}

static void renew_spool(struct recorder *recorder, bool whole_ring)
{
	struct error err;
	int fd = output_new_spool(&recorder->output, &err);
	int rc = fd < 0 ? fd : journal_move(recorder->journal, fd, whole_ring, &err);

	if (fd >= 0)
		output_adopt_spool(&recorder->output, fd, rc == 0);
	if (rc < 0)
		journal_fail(recorder->journal, &err);
}

static void turn_ring(struct recorder *recorder)
{
	if (!journal_wants_segment(recorder->journal))
		return;
	write_notes(recorder);
	journal_begin_segment(recorder->journal);
	recorder_open_segment(recorder);
	if (journal_wants_new_spool(recorder->journal))
		renew_spool(recorder, false);
}

static const char *journal_trouble(struct recorder *recorder)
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
	if (settings->until_exit && recorder->owner < 0 && kill(settings->until_exit, 0) < 0 &&
	    errno == ESRCH)
		return STOP_UNTIL_EXIT;
	return journal_trouble(recorder);
}

static void wait_and_answer(struct recorder *recorder, int64_t until_ts)
{
	const struct connector *connector = &recorder->scope.connector;
	enum {
		OTHERS,
		BELL,
		CALLER,
		OWNER
	};
	struct pollfd fds[] = {
		[OTHERS] = { connector->is_roomy ? -1 : connector->others, POLLIN, 0 },
		[BELL] = { recorder->bell, POLLIN, 0 },
		[CALLER] = { recorder->session.listener, POLLIN, 0 },
		[OWNER] = { recorder->owner, POLLIN, 0 },
	};

	poll(fds, LENGTH_OF(fds), clock_ms_until(until_ts));
	if (fds[OTHERS].revents)
		scope_listen(&recorder->scope);
	if (fds[BELL].revents && bell_wait(recorder->bell, 0)) {
		write_checkpoint(recorder);
		turn_ring(recorder);
	}
	if (fds[CALLER].revents)
		recorder_serve(recorder);
	if (fds[OWNER].revents)
		keeper_stop(recorder, STOP_UNTIL_EXIT);
}

static void watch(struct recorder *recorder)
{
	const struct settings *settings = recorder->settings;
	int64_t flush_ns = settings->flush_ns ? settings->flush_ns : DEFAULT_FLUSH_NS;
	int64_t end_ts =
		settings->duration_ns ? recorder->start_ts + settings->duration_ns : INT64_MAX;
	int64_t tick_ts = recorder->start_ts + TICK_NS, flush_ts = recorder->start_ts + flush_ns;

	while (!recorder->stop_reason) {
		wait_and_answer(recorder, MIN(tick_ts, end_ts));

		int64_t now = clock_now_ns();
		const char *reason = limit_reached(recorder);

		if (reason)
			keeper_stop(recorder, reason);
		if (reason || now < tick_ts)
			continue;
		tick_ts = now + TICK_NS - (now - recorder->start_ts) % TICK_NS;
		tend(recorder);
		scope_sample(&recorder->scope);
		watch_cpus(recorder);
		probes_tick(recorder->probes);
		if (now >= flush_ts) {
			flush_ts = tick_ts - TICK_NS + flush_ns;
			kick(recorder);
		}
	}
}

void keeper_note_end(const struct recorder *recorder, int64_t ts, const char *reason,
		     struct note_buffer *closing)
{
	note_buffer_add(closing, &(struct note){ .kind = NOTE_STOP, .ts = ts });
	note_buffer_fact(closing, FACT_STOP_REASON, "%s", reason);
	/* What a ring has dropped may hold some of the losses. */
	if (!recorder->settings->ring_bytes)
		note_buffer_fact(closing, FACT_LOST_EVENTS, "%lld",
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

	instance_switch(recorder->instance, false);

	int64_t lost_calls = probes_lost(recorder->probes);

	probes_free(MOVE(recorder->probes));
	drain_free(MOVE(recorder->drain));
	if (lost_calls)
		note_buffer_warn(
			&recorder->notes,
			"%s entries and returns of traced functions were lost. Record again with "
			"a larger --buffer-size.",
			units_count(lost_calls).text);
	write_notes(recorder);
	if (recorder->settings->ring_bytes)
		renew_spool(recorder, true);
	return ts;
}

static void close_journal(struct recorder *recorder, int64_t ts)
{
	AUTO(note_buffer) struct note_buffer closing = { 0 };
	struct session_state *state = &recorder->state;
	const char *trouble = journal_trouble(recorder);

	keeper_count(recorder);
	if (trouble)
		ts = journal_checkpoint_ts(recorder->journal);
	state->elapsed_ns = ts - recorder->start_ts;
	snprintf(state->stop_reason, sizeof(state->stop_reason), "%s",
		 trouble ? trouble : recorder->stop_reason);
	keeper_note_end(recorder, ts, state->stop_reason, &closing);
	if (state->rc < 0) {
		note_buffer_warn(&closing,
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
	journal_close(recorder->journal, &closing, &(struct error){ 0 });
}

void *keeper_run(void *argument)
{
	struct recorder *recorder = argument;

	thread_raise_priority();
	thread_pin(pthread_self(), -1);
	watch(recorder);
	close_journal(recorder, stop_and_drain(recorder));
	bell_ring(recorder->ended);
	return NULL;
}
