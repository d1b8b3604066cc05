#include <sys/socket.h>

#include "collector/os/wakeup_fd.h"
#include "collector/tasks/exec_listeners.h"
#include "tests/unit/suite.h"

struct inbox {
	int handled_fd;
	char byte;
};

static bool take_byte(void *context, int socket)
{
	struct inbox *inbox = context;
	bool has_read = read(socket, &inbox->byte, 1) == 1;

	wakeup_fd_signal(inbox->handled_fd);
	return has_read;
}

static void each_socket_is_served_until_the_listeners_are_freed(void)
{
	AUTO(fd) int handled_fd = wakeup_fd_new();
	struct inbox inbox = { handled_fd, 0 };
	struct connector connector = { .exec_count = 2 };
	struct exec_listeners *listeners = NULL;
	int pairs[2][2];

	for (int i = 0; i < 2; i++) {
		ASSERT_INT(socketpair(AF_UNIX, SOCK_DGRAM, 0, pairs[i]), 0);
		connector.exec_fds[i] = pairs[i][0];
	}
	if (exec_listeners_start(&connector, take_byte, &inbox, &listeners, &(struct error){ 0 }) <
	    0)
		abort();
	for (int i = 0; i < 2; i++) {
		ASSERT_INT(write(pairs[i][1], &"ab"[i], 1), 1);
		CU_ASSERT(wakeup_fd_wait(handled_fd, -1));
		ASSERT_INT(inbox.byte, "ab"[i]);
	}
	exec_listeners_free(listeners);
	for (int i = 0; i < 2; i++) {
		close(pairs[i][0]);
		close(pairs[i][1]);
	}
}

SUITE("exec_listeners", TEST(each_socket_is_served_until_the_listeners_are_freed));
