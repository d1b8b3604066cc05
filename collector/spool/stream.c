#include "collector/spool/stream.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* One Ctrl-C too many must not cut a recording short while its reader is still at work. */
#define STALL_MS 2000

static sigset_t ending_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGQUIT);
	return signals;
}

int stream_open(const char *path, struct error *err)
{
	sigset_t ending = ending_signals(), before;
	bool is_stdout = strcmp(path, "-") == 0;

	if (is_stdout && isatty(STDOUT_FILENO)) {
		error_describe(err, false, "a recording is binary, and stdout is a terminal");
		return error_remedy(err, -EINVAL, "Redirect stdout, or name a file.");
	}
	pthread_sigmask(SIG_UNBLOCK, &ending, &before);

	int fd = is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)
			   : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0) {
		fd = error_errno(err, "cannot write %s", path);
		error_advise(err, "Name a file in a folder that you can write to.");
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return fd;
}

int stream_wait(int fd, struct error *err)
{
	sigset_t ending = ending_signals(), pending;

	while (poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, STALL_MS) <= 0) {
		sigpending(&pending);
		sigandset(&pending, &pending, &ending);
		if (!sigisemptyset(&pending))
			return error_set(err, -EINTR,
					 "a signal came while the output's reader was not reading");
	}
	return 0;
}

static ssize_t write_stdout(void *cookie, const char *bytes, size_t size)
{
	struct stream_failure *failure = cookie;
	size_t done = 0;

	while (done < size && !failure->rc &&
	       !(failure->rc = stream_wait(STDOUT_FILENO, &failure->err))) {
		ssize_t written = write(STDOUT_FILENO, bytes + done, MIN(size - done, PIPE_BUF));

		if (written < 0 && errno != EAGAIN && errno != EINTR)
			failure->rc = error_errno(&failure->err, "cannot write the output");
		done += MAX(written, 0);
	}
	return (ssize_t)done;
}

FILE *stream_stdout(struct stream_failure *failure)
{
	return fopencookie(failure, "w", (cookie_io_functions_t){ .write = write_stdout });
}
