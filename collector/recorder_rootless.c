#include "collector/recorder_rootless.h"

#include "collector/os/threads.h"
#include "collector/recorder_loop.h"
#include "collector/recorder_requests.h"
#include "collector/recorder_setup.h"
#include "collector/rootless/task_events.h"
#include "common/base/clock.h"
#include "common/tracefile/facts.h"

/* While a new program's arguments are awaited, they are looked for this often. */
#define RETRY_NS (200 * NS_PER_US)

bool recorder_rootless_can_serve(const struct settings *settings)
{
	return settings->scope.command && settings->path && !settings->needs_tracefs &&
	       !settings->ring_bytes && !settings->probes.requests.count &&
	       settings->scope.argv != ARGV_OF_ALL &&
	       !(settings->profile & ~(PROFILE_DEFAULT | PROFILE_CODE)) && task_rings_probe() == 0;
}

static void note_start(struct recorder *recorder)
{
	AUTO(buffer) struct buffer online = { 0 };

	recorder->online = sysfile_cpus("online");
	cpulist_format(&recorder->online, &online);
	note_buffer_fact(&recorder->notes, FACT_ONLINE_CPUS, "%s", buffer_text(&online));
	note_buffer_fact(&recorder->notes, FACT_SCOPED, "1");
	note_buffer_fact(&recorder->notes, FACT_SCOPE_ONLY, "1");
	recorder->start_ts = clock_now_ns();
	note_buffer_add(&recorder->notes,
			&(struct note){ .kind = NOTE_START, .ts = recorder->start_ts });
	counter_watch_sample(&recorder->counters, &recorder->notes, true);
}

int recorder_rootless_start(struct recorder *recorder, struct error *err)
{
	const struct settings *settings = recorder->settings;
	/* With no wakers to go by, stacks are most of what can be learnt. */
	bool has_code = !settings->has_chosen_profile || (settings->profile & PROFILE_CODE);

	if (has_code)
		recorder->sampler = sampler_new(&settings->scope, &settings->invoker,
						process_notes_can_use_proc(), &recorder->notes);

	int rc = rootless_new(settings->buffer_bytes, settings->scope.argv != ARGV_NONE,
			      &recorder->notes, &recorder->rootless, err);

	if (rc < 0)
		return rc;
	rc = journal_new(recorder->output.spool, &recorder->rootless->header,
			 (struct journal_settings){ .max_bytes = settings->max_bytes },
			 &recorder->journal, err);
	if (rc == 0) {
		task_events_add_formats(recorder->journal);
		recorder_setup_note_facts(recorder, PROFILE_PROCS | (has_code ? PROFILE_CODE : 0));
		sampler_start(recorder->sampler, &recorder->scope, recorder->journal,
			      &recorder->notes);
		note_start(recorder);
		rootless_read(recorder->rootless, recorder->journal);
		rootless_flush(recorder->rootless, recorder->journal);
	}
	if (rc < 0 || journal_state(recorder->journal, err) == JOURNAL_FAILED)
		return error_remedy(err, rc ?: -EIO, "Make room there, or record somewhere else.");
	return 0;
}

static void wait_and_dispatch(struct recorder *recorder, int64_t until_ts, pollfd_list *fds)
{
	enum {
		WAKEUP,
		CLIENT,
		UNTIL_EXIT
	};
	int64_t wait_ns = MAX(until_ts - clock_now_ns(), 0);

	fds->count = 0;
	*ARRAY_PUSH(*fds) = (struct pollfd){ recorder->wakeup_fd, POLLIN, 0 };
	*ARRAY_PUSH(*fds) = (struct pollfd){ recorder->session.listener, POLLIN, 0 };
	*ARRAY_PUSH(*fds) = (struct pollfd){ recorder->until_exit_fd, POLLIN, 0 };
	task_rings_list_fds(&recorder->rootless->rings, fds);
	ppoll(fds->items, fds->count, &(struct timespec){ wait_ns / NS_PER_S, wait_ns % NS_PER_S },
	      NULL);
	if (fds->items[WAKEUP].revents)
		wakeup_fd_wait(recorder->wakeup_fd, 0);
	if (fds->items[CLIENT].revents)
		recorder_requests_serve(recorder);
	if (fds->items[UNTIL_EXIT].revents)
		recorder_request_stop(recorder, STOP_UNTIL_EXIT);
}

static void run_until_stopped(struct recorder *recorder)
{
	AUTO(array) pollfd_list fds = { 0 };
	int64_t duration_ns = recorder->settings->duration_ns;
	int64_t end_ts = duration_ns ? recorder->start_ts + duration_ns : INT64_MAX;
	int64_t tick_ts = recorder->start_ts + TICK_NS;
	/* At the size limit, a recording ends at its last checkpoint. */
	int64_t flush_ns = recorder->settings->max_bytes ? TICK_NS : DEFAULT_FLUSH_NS;
	int64_t flush_ts = recorder->start_ts + flush_ns;

	while (!recorder->stop_reason) {
		bool is_due_soon = rootless_read(recorder->rootless, recorder->journal);
		const char *reason = recorder_loop_limit_reached(recorder);
		int64_t now = clock_now_ns();

		if (reason)
			recorder_request_stop(recorder, reason);
		if (now >= tick_ts) {
			tick_ts = now + TICK_NS;
			counter_watch_sample(&recorder->counters, &recorder->notes, false);
		}
		if (now >= flush_ts) {
			flush_ts = now + flush_ns;
			rootless_flush(recorder->rootless, recorder->journal);
		}
		wait_and_dispatch(recorder, MIN(is_due_soon ? now + RETRY_NS : tick_ts, end_ts),
				  &fds);
	}
}

void *recorder_rootless_run(void *argument)
{
	struct recorder *recorder = argument;
	struct rootless *rootless = recorder->rootless;

	thread_raise_priority();
	thread_pin(pthread_self(), -1);
	run_until_stopped(recorder);
	counter_watch_sample(&recorder->counters, &recorder->notes, true);
	rootless_finish(rootless, recorder->journal);
	task_rings_cleanup(&rootless->rings);
	sampler_free(MOVE(recorder->sampler));
	if (recorder->has_command_status && !rootless->transcriber.events)
		process_notes_warn_of_privilege(&rootless->processes, "the command");
	else if (recorder->has_command_status)
		note_buffer_pair(&recorder->notes, NOTE_EXIT_STATUS, rootless->reached_ts,
				 rootless->processes.command_pid, recorder->command_status);
	journal_add_notes(recorder->journal, &recorder->notes);
	recorder_loop_close_journal(recorder, rootless->reached_ts);
	wakeup_fd_signal(recorder->ended_fd);
	return NULL;
}
