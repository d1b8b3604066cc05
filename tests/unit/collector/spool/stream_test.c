#include <fcntl.h>
#include <signal.h>

#include "collector/spool/stream.h"
#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

static void a_pending_signal_ends_the_wait_only_if_the_reader_has_stalled(void)
{
	sigset_t signals, before;
	struct error err;
	int ends[2];

	CU_ASSERT_FATAL(pipe2(ends, O_NONBLOCK | O_CLOEXEC) == 0);

	AUTO(fd) int reader = ends[0], writer = ends[1];

	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &signals, &before);
	raise(SIGTERM);
	ASSERT_INT(stream_wait(writer, &err), 0);
	while (write(writer, "full", 4) > 0)
		;
	ASSERT_INT(stream_wait(writer, &err), -EINTR);
	ASSERT_INT(sigwaitinfo(&signals, NULL), SIGTERM);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

SUITE("spool_stream", TEST(a_pending_signal_ends_the_wait_only_if_the_reader_has_stalled));
