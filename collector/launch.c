#include "collector/launch.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>

#include "common/base/client_wire.h"
#include "common/base/clock.h"
#include "common/tracefile/marker.h"

/* What the child tells its parent: once before exec, and again if that fails. */
struct child_report {
	int64_t ts;
	int cause;
};

void launch_init(struct launch *launch)
{
	sigprocmask(SIG_SETMASK, NULL, &launch->signal_mask);
	getrlimit(RLIMIT_NOFILE, &launch->descriptors);
	/* If SIGCHLD stayed ignored, children could not be waited for. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &launch->on_child);
}

static int set_up(const struct launch *launch, const struct invoker *invoker,
		  const struct recorder *recorder)
{
	setenv(CLIENT_SOCKET_VARIABLE, recorder_socket(recorder), 1);
	if (launch->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (launch->gives_spans) {
		char number[16];

		snprintf(number, sizeof(number), "%d", dup(recorder_marker(recorder)));
		setenv(SPANS_VARIABLE, number, 1);
	}
	if (*invoker->name) {
		setenv("USER", invoker->name, 1);
		setenv("LOGNAME", invoker->name, 1);
		setenv("HOME", invoker->home, 1);
	}
	setrlimit(RLIMIT_NOFILE, &launch->descriptors);
	sigaction(SIGCHLD, &launch->on_child, NULL);
	sigprocmask(SIG_SETMASK, &launch->signal_mask, NULL);
	return invoker_become(invoker, &(struct error){ 0 });
}

__attribute__((noreturn)) static void become_command(const struct launch *launch,
						     const struct settings *settings,
						     const struct recorder *recorder,
						     struct slice line, int to_parent)
{
	struct child_report report = { clock_now_ns(), 0 };

	(void)!write(recorder_marker(recorder), line.data, line.size);
	(void)!write(to_parent, &report, sizeof(report));
	if (set_up(launch, &settings->invoker, recorder) == 0) {
		recorder_admit_self(recorder);
		execvp(settings->scope.command[0], settings->scope.command);
	}
	report.cause = errno;
	(void)!write(to_parent, &report, sizeof(report));
	_exit(EXIT_FAILURE);
}

static int explain_exec_failure(const struct settings *settings, int cause, struct error *err)
{
	const char *program = settings->scope.command[0];

	if (cause != ENOENT) {
		error_describe(err, false, "cannot run %s: %s", program, strerror(cause));
		return error_remedy(err, -ENOEXEC,
				    "Check that it is a program that this user may execute.");
	}
	error_describe(err, false, "cannot run %s: command not found", program);
	return error_remedy(err, -ENOENT, "Check its name, or give its path%s.",
			    settings->invoker.is_behind_sudo ? ": sudo may have changed PATH" : "");
}

pid_t launch_command(const struct launch *launch, const struct settings *settings,
		     struct recorder *recorder, struct error *err)
{
	AUTO(buffer) struct buffer line = { 0 };
	struct child_report report = { 0 };
	int ends[2];

	marker_format(&(struct marker){ .kind = MARKER_COMMAND }, &line);
	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "cannot start the command");

	AUTO(fd) int from_child = ends[0];
	pid_t pid = fork();

	if (pid == 0)
		become_command(launch, settings, recorder, buffer_slice(&line), ends[1]);

	int rc = pid < 0 ? error_errno(err, "cannot start the command") : 0;

	close(ends[1]);
	while (rc == 0 && read(from_child, &report, sizeof(report)) > 0)
		;
	if (rc == 0 && report.cause) {
		waitpid(pid, NULL, 0);
		return explain_exec_failure(settings, report.cause, err);
	}
	if (report.ts)
		recorder_note_command(recorder, pid, report.ts);
	return rc < 0 ? rc : pid;
}
