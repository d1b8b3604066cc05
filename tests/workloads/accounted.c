/*
 * accounted hogs|sleepers|pingpong: runs children of that kind, and prints the kernel's own account
 * of each: pid, run time and queue time from schedstat, and its switches from getrusage.
 */
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/workloads/work.h"

static void work(const char *kind, int number, int pipes[2][2])
{
	char byte = 0;

	if (strcmp(kind, "hogs") == 0)
		burn_us(200000);
	for (int i = 0; strcmp(kind, "sleepers") == 0 && i < 100; i++) {
		burn_us(200);
		sleep_us(1000);
	}
	for (int i = 0; strcmp(kind, "pingpong") == 0 && i < 2000; i++) {
		must(number || write(pipes[0][1], &byte, 1) == 1, "write");
		must(read(pipes[!number][0], &byte, 1) == 1, "read");
		must(!number || write(pipes[1][1], &byte, 1) == 1, "write");
	}
	_exit(0);
}

static void account(pid_t pid)
{
	char path[64], line[128] = "";
	struct rusage usage;
	char *rest;

	snprintf(path, sizeof(path), "/proc/%d/schedstat", pid);

	FILE *file = fopen(path, "r");

	must(file && fgets(line, sizeof(line), file), path);
	fclose(file);
	must(wait4(pid, NULL, 0, &usage) == pid, "wait4");

	long long run_ns = strtoll(line, &rest, 10);

	printf("%d %lld %lld %ld %ld\n", pid, run_ns, strtoll(rest, NULL, 10), usage.ru_nvcsw,
	       usage.ru_nivcsw);
}

int main(int argc, char **argv)
{
	int pipes[2][2], count = argc > 1 && strcmp(argv[1], "pingpong") == 0 ? 2 : 3;
	pid_t pids[3];
	siginfo_t info;

	must(argc == 2 && pipe(pipes[0]) == 0 && pipe(pipes[1]) == 0, "usage");
	for (int i = 0; i < count; i++)
		if ((pids[i] = fork()) == 0)
			work(argv[1], i, pipes);
	for (int i = 0; i < count; i++)
		waitid(P_PID, pids[i], &info, WEXITED | WNOWAIT);
	/* A child is reported dead before its last switch. */
	sleep_us(100000);
	for (int i = 0; i < count; i++)
		account(pids[i]);
	return 0;
}
