#include "collector/os/descriptors.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "collector/os/sysfile.h"
#include "common/base/cleanup.h"

void descriptors_close_others(int kept)
{
	AUTO(array) pid_list open_fds = { 0 };

	sysfile_list_ids(&open_fds, "/proc/self/fd");
	ARRAY_EACH(fd, open_fds)
		if (*fd > STDERR_FILENO && *fd != kept)
			close(*fd);
}

void descriptors_silence(void)
{
	AUTO(fd) int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
}

/* The holder's standard input is a pipe, whose other end the caller never closes. */
void descriptors_close_after_exit(int fd)
{
	int ends[2];
	pid_t pid = fd >= 0 && pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

	if (pid == 0) {
		descriptors_silence();
		dup2(ends[0], STDIN_FILENO);
		descriptors_close_others(fd);
		(void)!chdir("/");
		prctl(PR_SET_NAME, "percept-close");
		if (fork() == 0)
			(void)!read(STDIN_FILENO, ends, 1);
		_exit(0);
	}
	if (pid > 0) {
		close(ends[0]);
		waitpid(pid, NULL, 0);
	}
	fd_cleanup(&fd);
}
