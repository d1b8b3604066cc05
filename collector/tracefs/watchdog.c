#include "collector/tracefs/watchdog.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/os/descriptors.h"
#include "collector/tracefs/tracing.h"

__attribute__((noreturn)) static void watch(int pipe_fd, const char *instance_name)
{
	sigset_t all;
	char byte;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	/* It leaves the collector's process group, so that one signal cannot kill both. */
	setsid();
	prctl(PR_SET_NAME, "percept-watch");
	descriptors_close_others(pipe_fd);
	descriptors_silence();
	(void)!chdir("/");
	while (read(pipe_fd, &byte, 1) < 0 && errno == EINTR)
		;
	/*
	 * A process that outlives the command keeps the instance busy with its descriptor for
	 * spans. The collector waits for the watchdog, so a child of the watchdog waits for that
	 * process.
	 */
	if (!tracing_remove(instance_name) && fork() == 0) {
		sigprocmask(SIG_UNBLOCK, &all, NULL);
		tracing_remove_when_free(instance_name);
	}
	_exit(0);
}

int watchdog_start(struct watchdog *watchdog, const char *instance_name, struct error *err)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "cannot start the watchdog");

	pid_t pid = fork();

	if (pid == 0)
		watch(ends[0], instance_name);

	int rc = pid < 0 ? error_errno(err, "cannot start the watchdog") : 0;

	close(ends[0]);
	if (rc < 0)
		close(ends[1]);
	else
		*watchdog = (struct watchdog){ instance_name, pid, ends[1] };
	return rc;
}

void watchdog_release(struct watchdog *watchdog)
{
	if (watchdog->pid && watchdog->pipe_fd >= 0)
		close(watchdog->pipe_fd);
	watchdog->pipe_fd = -1;
}

void watchdog_wait(struct watchdog *watchdog)
{
	int status = -1;

	if (!watchdog->pid)
		return;
	watchdog_release(watchdog);
	while (waitpid(watchdog->pid, &status, 0) < 0 && errno == EINTR)
		;
	if (!WIFEXITED(status))
		tracing_remove(watchdog->instance_name);
	watchdog->pid = 0;
}
