#include "collector/recorder.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "collector/control/control.h"
#include "collector/recorder_loop.h"
#include "collector/recorder_requests.h"
#include "collector/recorder_rootless.h"
#include "collector/recorder_setup.h"
#include "collector/tracefs/tracing.h"
#include "common/base/outfile.h"

/* Under a limit, pages are drained in steps small enough not to overshoot it by much. */
#define RAW_BYTES_PER_EVENT 48
#define STEPS_PER_LIMIT 8

static int64_t wake_bytes(const struct settings *settings)
{
	int64_t bytes = INT64_MAX;

	if (settings->max_events)
		bytes = MIN(settings->max_events, INT32_MAX) * RAW_BYTES_PER_EVENT /
			STEPS_PER_LIMIT;
	/* These count packed bytes, which are a quarter of the raw ones or less. */
	if (settings->max_bytes)
		bytes = MIN(bytes, settings->max_bytes / STEPS_PER_LIMIT * 2);
	if (settings->ring_bytes)
		bytes = MIN(bytes, settings->ring_bytes / STEPS_PER_LIMIT * 2);
	return bytes;
}

static int open_until_exit_fd(struct recorder *recorder, struct error *err)
{
	pid_t pid = recorder->settings->until_exit;

	if (!pid)
		return 0;
	if (kill(pid, 0) < 0 && errno == ESRCH) {
		error_describe(err, false, "there is no process %d", pid);
		return error_remedy(err, -ESRCH, "Give --until-exit a running process.");
	}
	recorder->until_exit_fd = (int)syscall(SYS_pidfd_open, pid, 0);
	return 0;
}

/* A machine with many CPUs needs a descriptor for each. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static void publish_file(struct recorder *recorder, const char *file)
{
	snprintf(recorder->state.file, sizeof(recorder->state.file), "%s",
		 file ? file : "a live view");
	session_publish(&recorder->session, &recorder->state);
}

/* These steps can fail before anything in the kernel has been changed. */
static int acquire_session_and_output(struct recorder *recorder, struct error *err)
{
	const struct settings *settings = recorder->settings;
	bool is_stream = settings->path && outfile_is_stream(settings->path);
	int rc = 0;

	/* A signal may end the wait for a FIFO's reader, so no session is held during it. */
	if (is_stream)
		rc = output_open(&recorder->output, settings->path, &settings->invoker, err);
	if (rc == 0)
		rc = session_acquire(&recorder->session, session_locate(settings->session),
				     &settings->invoker, err);
	if (rc == 0)
		rc = open_until_exit_fd(recorder, err);
	if (rc == 0 && !is_stream)
		rc = output_open(&recorder->output, settings->path, &settings->invoker, err);
	if (rc == 0)
		publish_file(recorder,
			     recorder->output.path ? recorder->output.path : settings->path);
	return rc;
}

static int start_tracing(struct recorder *recorder, struct error *err)
{
	const struct settings *settings = recorder->settings;
	int64_t buffer_bytes =
		settings->buffer_bytes ? settings->buffer_bytes : instance_default_buffer_bytes();

	tracing_remove_orphans();

	int rc = watchdog_start(&recorder->watchdog, recorder->instance_name, err);

	if (rc == 0 && (settings->profile & PROFILE_CODE))
		recorder->sampler = sampler_new(&settings->scope, &settings->invoker,
						sysfile_pids_are_global(), &recorder->notes);
	if (rc == 0)
		rc = scope_init(&recorder->scope, &settings->scope, &recorder->notes, err);
	if (rc == 0)
		rc = instance_new(recorder->instance_name, buffer_bytes, wake_bytes(settings),
				  &recorder->instance, err);
	if (rc < 0)
		return rc;
	rc = journal_new(recorder->output.spool, &recorder->instance->header,
			 (struct journal_settings){ settings->max_bytes, settings->ring_bytes,
						    settings->has_short_segments, settings->tap },
			 &recorder->journal, err);
	if (rc < 0)
		return error_remedy(err, rc, "Make room there, or record somewhere else.");
	recorder->probes =
		probes_new(recorder->instance_name, settings->buffer_bytes, &settings->probes,
			   &recorder->scope, recorder->journal, recorder->wakeup_fd);
	return recorder_setup_run(recorder, err);
}

int recorder_start(const struct settings *settings, struct recorder **out, struct error *err)
{
	AUTO(recorder) struct recorder *recorder = mem_new(1, sizeof(*recorder));

	recorder->settings = settings;
	recorder->instance_name = tracing_new_name();
	recorder->notes.warn = settings->warn;
	recorder->wakeup_fd = wakeup_fd_new();
	recorder->ended_fd = wakeup_fd_new();
	recorder->until_exit_fd = recorder->stop_client_fd = -1;
	recorder->state.protocol = SESSION_PROTOCOL;
	recorder->state.pid = getpid();

	int rc = recorder->ended_fd < 0 ? error_errno(err, "cannot start recording")
					: tracing_check_access(err);
	bool is_rootless =
		rc < 0 && recorder->ended_fd >= 0 && recorder_rootless_can_serve(settings);

	/* The usual remedy, sudo, is none for root in a container, or under lockdown. */
	if (is_rootless && (!geteuid() || tracing_is_locked_down()))
		note_buffer_warn(&recorder->notes, "Root is confined here: %s. %s", err->text,
				 err->remedy);
	if (is_rootless)
		*err = (struct error){ 0 };
	if (rc == 0 || is_rootless)
		rc = acquire_session_and_output(recorder, err);
	raise_descriptor_limit();
	if (rc == 0)
		rc = is_rootless ? recorder_rootless_start(recorder, err)
				 : start_tracing(recorder, err);
	if (rc == 0)
		rc = thread_start(&recorder->loop_thread, "percept-loop",
				  is_rootless ? recorder_rootless_run : recorder_loop_run, recorder,
				  err);
	if (rc < 0)
		return rc;
	recorder->has_loop_thread = true;
	*out = MOVE(recorder);
	return 0;
}

void recorder_stop(struct recorder *recorder, const char *reason)
{
	if (recorder->has_loop_thread) {
		recorder_request_stop(recorder, reason);
		pthread_join(recorder->loop_thread, NULL);
		recorder->has_loop_thread = false;
	}
}

void recorder_serve_snapshots(struct recorder *recorder, int until_fd)
{
	struct pollfd fds[] = { { until_fd, 0, 0 }, { recorder->session.listener, POLLIN, 0 } };

	while (poll(fds, LENGTH_OF(fds), -1) < 0 || !fds[0].revents)
		recorder_requests_serve_ended(recorder);
}

static void stop_tracing(struct recorder *recorder, const char *reason)
{
	recorder_stop(recorder, reason);
	if (recorder->instance)
		instance_set_tracing(recorder->instance, false);
	sampler_free(MOVE(recorder->sampler));
	probes_free(MOVE(recorder->probes));
	drain_free(MOVE(recorder->drain));
	journal_free(MOVE(recorder->journal));
	rootless_free(MOVE(recorder->rootless));
	counter_watch_cleanup(&recorder->counters);
	memory_watch_cleanup(&recorder->memory);
	scope_cleanup(&recorder->scope);
	instance_free(MOVE(recorder->instance));
	watchdog_release(&recorder->watchdog);
}

void recorder_free(struct recorder *recorder)
{
	if (!recorder)
		return;
	stop_tracing(recorder, STOP_REQUESTED);
	if (!recorder->is_finished)
		output_discard(&recorder->output);
	output_cleanup(&recorder->output);
	watchdog_wait(&recorder->watchdog);
	session_release(&recorder->session, false);
	note_buffer_cleanup(&recorder->notes);
	cgroup_watch_cleanup(&recorder->cgroups);
	fd_cleanup(&recorder->wakeup_fd);
	fd_cleanup(&recorder->ended_fd);
	fd_cleanup(&recorder->until_exit_fd);
	fd_cleanup(&recorder->stop_client_fd);
	free(recorder->instance_name);
	free(recorder);
}

void recorder_commit(struct recorder *recorder)
{
	output_keep_old(&recorder->output);
}

const struct tracefile_header *recorder_header(const struct recorder *recorder)
{
	return &recorder->instance->header;
}

void recorder_note_interruption(struct recorder *recorder)
{
	recorder->was_interrupted = true;
}

int recorder_marker(const struct recorder *recorder)
{
	return recorder->instance ? recorder->instance->marker : -1;
}

const char *recorder_socket(const struct recorder *recorder)
{
	return recorder->session.socket_path;
}

void recorder_admit_self(const struct recorder *recorder)
{
	sampler_admit_self(recorder->sampler);
}

void recorder_note_command(struct recorder *recorder, pid_t pid, int64_t ts)
{
	recorder->command_ts = ts;
	recorder->command_pid = pid;
}

void recorder_note_status(struct recorder *recorder, int status)
{
	recorder->command_status = status;
	recorder->has_command_status = true;
}

int recorder_ended(const struct recorder *recorder)
{
	return recorder->ended_fd;
}

void recorder_finish(struct recorder *recorder, const char *reason, bool is_unattended,
		     struct session_state *outcome)
{
	struct session_state *state = &recorder->state;
	struct tracefile_finished finished = { 0 };
	struct error err = { 0 };

	stop_tracing(recorder, reason);
	recorder->is_finished = true;

	int rc = output_finish(&recorder->output, &finished, &err);

	if (rc == 0) {
		state->bytes = (int64_t)finished.size;
	} else {
		if (state->rc < 0)
			error_prefix(&err, "%s; and", state->err.text);
		state->rc = rc;
		state->err = err;
	}
	watchdog_wait(&recorder->watchdog);
	session_publish(&recorder->session, state);
	session_release(&recorder->session, is_unattended && recorder->stop_client_fd < 0);
	if (recorder->stop_client_fd >= 0)
		control_reply(recorder->stop_client_fd, state);
	*outcome = *state;
}

int recorder_spool(const struct recorder *recorder)
{
	return recorder->output.spool;
}
