/* pingpong N: two processes pass a byte back and forth N times. */
#include <sys/wait.h>
#include <unistd.h>

#include "tests/workloads/work.h"

int main(int argc, char **argv)
{
	int there[2], back[2];
	char byte = 0;

	must(pipe(there) == 0 && pipe(back) == 0, "pipe");

	pid_t child = fork();

	close(child ? there[0] : there[1]);
	for (long i = number_at(argc, argv, 1, 1000); child && i > 0; i--)
		must(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1, "ping");
	while (!child && read(there[0], &byte, 1) == 1)
		must(write(back[1], &byte, 1) == 1, "pong");
	close(child ? there[1] : back[1]);
	wait(NULL);
	return 0;
}
