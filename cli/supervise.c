#include "cli/supervise.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/database.h"
#include "cli/input.h"
#include "cli/message.h"
#include "cli/page.h"
#include "cli/recording.h"
#include "cli/triggers/watcher.h"
#include "collector/launch.h"
#include "collector/tracefs/tracing.h"

/* A process is reported dead a moment before it leaves its CPU for good. */
#define LAST_SWITCH_US 2000

struct supervision {
	struct settings settings;
	struct triggers triggers;
	struct watcher watcher;
	struct launch launch;
	struct recorder *recorder;
	int signals;
	const char *page;
	pid_t pid;
	pid_t reporter; /* prints the summary if the recording ends before the command does */
	bool is_finished;
	struct session_state outcome;
};

static void supervision_cleanup(struct supervision *run)
{
	recorder_free(run->recorder);
	watcher_cleanup(&run->watcher);
	triggers_cleanup(&run->triggers);
	settings_cleanup(&run->settings);
	fd_cleanup(&run->signals);
}

/* What the terminal sends reaches the command by itself, once the command exists. */
static void forward_signals(const struct supervision *run, bool all)
{
	struct signalfd_siginfo info;

	while (read(run->signals, &info, sizeof(info)) > 0) {
		if (info.ssi_signo == SIGINT || info.ssi_signo == SIGTERM)
			recorder_note_interruption(run->recorder);
		if (info.ssi_signo != SIGCHLD &&
		    (all || info.ssi_code != SI_KERNEL ||
		     (info.ssi_signo == SIGHUP && getsid(0) == getpid())))
			kill(run->pid, (int)info.ssi_signo);
	}
}

static void finish(struct supervision *run)
{
	if (run->is_finished)
		return;
	watcher_finish(&run->watcher, run->recorder, STOP_COMMAND_EXIT);
	recorder_finish(run->recorder, STOP_COMMAND_EXIT, false, &run->outcome);
	run->is_finished = true;
}

static int open_store(const struct supervision *run, struct store **store, struct error *err)
{
	const char *path = run->settings.path;

	if (!outfile_is_stream(path))
		return input_open(path, true, store, err);

	int rc = database_create(NULL, store, err);

	return rc < 0 ? rc : input_load(*store, recorder_spool(run->recorder), path, err);
}

static int summarise(const struct supervision *run, struct error *err)
{
	AUTO(store) struct store *store = NULL;
	AUTO(report) struct report report = { 0 };
	int rc = 0;

	if (strcmp(run->outcome.stop_reason, STOP_COMMAND_EXIT) != 0 || run->outcome.rc < 0)
		rc = recording_print_outcome(&run->outcome, err);
	if (rc == 0)
		rc = invoker_become(&run->settings.invoker, err);
	if (rc == 0)
		rc = open_store(run, &store, err);
	if (rc == 0)
		rc = focus_set(store, &(struct focus_request){ 0 }, true, err);
	if (rc == 0)
		rc = report_init(&report, store, stderr, err);
	report.file = outfile_is_stream(run->settings.path) ? "FILE" : run->settings.path;
	if (rc == 0)
		rc = report_summary(&report, err);
	if (rc < 0 || !run->page)
		return rc;
	return page_write(store, &(struct html_options){ 0 }, run->page, err);
}

static int fail(const struct error *err, int status)
{
	message_error(err);
	return status;
}

/* A summary is made as the invoking user, and passing signals on may need more than that. */
static void start_reporter(struct supervision *run)
{
	struct error err = { 0 };

	run->reporter = fork();
	if (run->reporter != 0)
		return;
	if (summarise(run, &err) < 0)
		_exit(fail(&err, STATUS_RUN_FAILED));
	message_print("the command goes on, unrecorded; Ctrl-C ends it");
	_exit(0);
}

static int wait_for_command(struct supervision *run)
{
	siginfo_t info = { 0 };
	sigset_t pending;

	forward_signals(run, true);
	while (waitid(P_PID, run->pid, &info, WEXITED | WNOHANG) == 0 && !info.si_pid) {
		struct pollfd fds[] = { { run->signals, POLLIN, 0 },
					{ run->is_finished ? -1 : recorder_ended(run->recorder),
					  POLLIN, 0 } };

		poll(fds, LENGTH_OF(fds), -1);
		forward_signals(run, false);
		if (fds[1].revents) {
			finish(run);
			start_reporter(run);
		}
	}
	recorder_note_status(run->recorder, info.si_code == CLD_EXITED
						    ? W_EXITCODE(info.si_status, 0)
						    : info.si_status);
	usleep(LAST_SWITCH_US);
	/* The terminal's Ctrl-C may have ended the command before percept heard of it. */
	if (sigpending(&pending) == 0 && sigismember(&pending, SIGINT))
		recorder_note_interruption(run->recorder);
	return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

static bool has_succeeded(pid_t child)
{
	int status;

	return waitpid(child, &status, 0) == child && status == 0;
}

int supervise_command(const struct args *args, const char *path, struct error *err)
{
	AUTO(supervision)
	struct supervision run = { .signals = -1, .page = args_value(args, "html") };
	int rc = recording_settings(args, path, &run.settings, err);

	if (rc == 0)
		rc = triggers_read(&run.triggers, args, &run.settings, err);
	if (rc < 0)
		return err->misuse ? rc : fail(err, STATUS_RUN_FAILED);
	launch_init(&run.launch);
	run.launch.stdout_to_stderr = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
	run.launch.gives_spans = args_has(args, "spans");
	run.signals = recording_catch_signals();
	rc = watcher_start(&run.watcher, &run.triggers, &run.settings, true, err);
	if (rc == 0)
		rc = recorder_start(&run.settings, &run.recorder, err);
	if (rc < 0)
		return err->misuse ? rc : fail(err, STATUS_RUN_FAILED);
	run.pid = launch_command(&run.launch, &run.settings, run.recorder, err);
	if (run.pid < 0)
		return fail(err, run.pid == -ENOENT    ? STATUS_NOT_FOUND
				 : run.pid == -ENOEXEC ? STATUS_CANNOT_EXECUTE
						       : STATUS_RUN_FAILED);
	recorder_commit(run.recorder);
	watcher_arm(&run.watcher);

	int status = wait_for_command(&run);

	finish(&run);
	/* The command's descriptor for spans may have kept the instance busy until now. */
	if (run.launch.gives_spans || run.reporter > 0)
		tracing_remove_orphans();
	/* A signal that came late was meant for the command. From here on one is meant for percept.
	 */
	while (read(run.signals, &(struct signalfd_siginfo){ 0 }, sizeof(struct signalfd_siginfo)) >
	       0)
		;
	sigaddset(&run.launch.signal_mask, SIGXFSZ);
	sigaddset(&run.launch.signal_mask, SIGPIPE);
	sigprocmask(SIG_SETMASK, &run.launch.signal_mask, NULL);
	if (run.reporter > 0)
		return has_succeeded(run.reporter) ? status : STATUS_RUN_FAILED;
	return summarise(&run, err) < 0 ? fail(err, STATUS_RUN_FAILED) : status;
}
