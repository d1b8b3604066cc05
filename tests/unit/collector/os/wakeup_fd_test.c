#include "collector/os/wakeup_fd.h"
#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

static void one_wait_clears_all_signals(void)
{
	AUTO(fd) int fd = wakeup_fd_new();

	CU_ASSERT_FALSE(wakeup_fd_wait(fd, 0));
	wakeup_fd_signal(fd);
	wakeup_fd_signal(fd);
	CU_ASSERT(wakeup_fd_wait(fd, -1));
	CU_ASSERT_FALSE(wakeup_fd_wait(fd, 1));
}

SUITE("wakeup_fd", TEST(one_wait_clears_all_signals));
