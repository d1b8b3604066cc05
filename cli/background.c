#include "cli/background.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "cli/message.h"
#include "cli/recording.h"
#include "cli/triggers/watcher.h"
#include "collector/os/descriptors.h"

/* A process closes its descriptors a moment before its exit can be recorded. */
#define EXIT_GRACE_MS 500

struct collector {
	int signals;
	struct watcher watcher;
	struct recorder *recorder;
};

static void collector_cleanup(struct collector *collector)
{
	recorder_free(collector->recorder);
	watcher_cleanup(&collector->watcher);
	fd_cleanup(&collector->signals);
}

static int begin(struct collector *collector, const struct settings *settings,
		 const struct triggers *triggers, struct error *err)
{
	collector->signals = recording_catch_signals();

	int rc = watcher_start(&collector->watcher, triggers, settings, false, err);

	if (rc == 0)
		rc = recorder_start(settings, &collector->recorder, err);
	if (rc < 0)
		return rc;
	recorder_commit(collector->recorder);
	watcher_arm(&collector->watcher);
	return 0;
}

/* Yields the reason to stop. `control` may be -1. */
static const char *wait_for_end(const struct collector *collector, int control)
{
	struct pollfd fds[] = { { recorder_ended(collector->recorder), POLLIN, 0 },
				{ control, POLLIN, 0 },
				{ collector->signals, POLLIN, 0 } };
	struct signalfd_siginfo info;

	while (poll(fds, LENGTH_OF(fds), -1) < 0 || !(fds[0].revents || fds[1].revents))
		if (read(collector->signals, &info, sizeof(info)) > 0 &&
		    recording_signal_stops((int)info.ssi_signo))
			return STOP_SIGNAL;
	if (fds[1].revents & POLLHUP)
		poll(fds, 1, EXIT_GRACE_MS);
	return STOP_REQUESTED;
}

static void wait_and_finish(struct collector *collector, int control, bool is_unattended,
			    struct session_state *outcome)
{
	const char *reason = wait_for_end(collector, control);

	watcher_finish(&collector->watcher, collector->recorder, reason);
	recorder_finish(collector->recorder, reason, is_unattended, outcome);
}

static void let_go_of_the_caller(void)
{
	descriptors_silence();
	(void)!chdir("/");
}

/* With a descriptor in `ready`, says there that recording is live. */
static int collect_and_tell(const struct settings *settings, const struct triggers *triggers,
			    int ready, struct error *err)
{
	AUTO(collector) struct collector collector = { .signals = -1 };
	struct session_state outcome;
	int rc = begin(&collector, settings, triggers, err);

	if (rc < 0)
		return rc;
	if (ready >= 0) {
		let_go_of_the_caller();
		(void)!write(ready, "", 1);
		close(ready);
	}
	wait_and_finish(&collector, -1, ready >= 0, &outcome);
	return recording_print_outcome(&outcome, err);
}

int background_stay(const struct settings *settings, const struct triggers *triggers,
		    struct error *err)
{
	return collect_and_tell(settings, triggers, -1, err);
}

int background_start(const struct settings *settings, const struct triggers *triggers,
		     struct error *err)
{
	bool is_default = strcmp(settings->session, SESSION_DEFAULT) == 0;
	int ends[2], status = 0;
	char byte;

	signal(SIGCHLD, SIG_DFL);

	pid_t pid = pipe2(ends, O_CLOEXEC) < 0 ? -1 : fork();

	if (pid < 0)
		return error_errno(err, "cannot start the collector");
	if (pid == 0) {
		setsid();
		descriptors_close_others(ends[1]);
		return collect_and_tell(settings, triggers, ends[1], err);
	}
	close(ends[1]);

	AUTO(fd) int ready = ends[0];

	if (read(ready, &byte, 1) == 1) {
		message_print("recording to %s; end it with \"percept stop%s%s\"", settings->path,
			      is_default ? "" : " --session ", is_default ? "" : settings->session);
		return 0;
	}
	/* A collector that fails has said why. */
	waitpid(pid, &status, 0);
	return WIFEXITED(status)
		       ? WEXITSTATUS(status)
		       : error_set(err, -ECHILD, "the collector was killed as it started");
}

static int collect_and_answer(const struct settings *settings, const struct triggers *triggers,
			      int control)
{
	AUTO(collector) struct collector collector = { .signals = -1 };
	struct session_state outcome;
	struct error err = { 0 };
	int rc = begin(&collector, settings, triggers, &err);

	if (rc < 0) {
		message_error(&err);
		return rc;
	}
	let_go_of_the_caller();
	control_answer(control, 0, recorder_marker(collector.recorder));
	wait_and_finish(&collector, control, false, &outcome);
	return outcome.rc;
}

int background_serve_library(const struct settings *settings, const struct triggers *triggers,
			     int control, struct error *err)
{
	signal(SIGCHLD, SIG_DFL);

	pid_t pid = fork();

	if (pid != 0)
		return pid < 0 ? error_errno(err, "cannot start the collector") : 0;
	setsid();
	descriptors_close_others(control);
	control_answer(control, collect_and_answer(settings, triggers, control), -1);
	return 0;
}
