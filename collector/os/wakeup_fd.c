#include "collector/os/wakeup_fd.h"

#include <poll.h>
#include <sys/eventfd.h>

int wakeup_fd_new(void)
{
	return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void wakeup_fd_signal(int wakeup_fd)
{
	eventfd_write(wakeup_fd, 1);
}

bool wakeup_fd_wait(int wakeup_fd, int timeout_ms)
{
	eventfd_t count;

	if (timeout_ms)
		poll(&(struct pollfd){ .fd = wakeup_fd, .events = POLLIN }, 1, timeout_ms);
	return eventfd_read(wakeup_fd, &count) == 0;
}
