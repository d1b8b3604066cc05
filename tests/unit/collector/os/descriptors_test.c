#include <fcntl.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/os/descriptors.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

static bool is_open(int fd)
{
	return fcntl(fd, F_GETFD) >= 0;
}

static void a_child_keeps_one_descriptor_and_prints_nothing(void)
{
	int ends[2], status = -1;
	char text[16] = { 0 };

	ASSERT_INT(pipe(ends), 0);

	pid_t pid = fork();

	if (pid == 0) {
		dup2(ends[1], STDOUT_FILENO);
		descriptors_close_others(ends[1]);

		bool has_closed = !is_open(ends[0]) && is_open(STDOUT_FILENO);

		descriptors_silence();
		_exit(!has_closed || write(STDOUT_FILENO, "lost", 4) != 4 ||
		      write(ends[1], "kept", 4) != 4);
	}
	close(ends[1]);
	waitpid(pid, &status, 0);
	ASSERT_INT(status, 0);
	ASSERT_INT(read(ends[0], text, sizeof(text) - 1), 4);
	ASSERT_TEXT(text, "kept");
	close(ends[0]);
}

SUITE("descriptors", TEST(a_child_keeps_one_descriptor_and_prints_nothing));
