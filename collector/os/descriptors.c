#include "collector/os/descriptors.h"

#include <fcntl.h>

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
