/*
 * accounted hogs|sleepers|pingpong: runs children of that kind, and prints the kernel's own account
 * of each: pid, run time and queue time from schedstat, and its switches from getrusage. The
 * same four follow, as the child itself read them just before its exit.
 */
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/workloads/work.h"

struct account {
	long long run_ns, wait_ns;
	struct rusage usage;
};

static void read_schedstat(pid_t pid, struct account *out)
{
	char path[64], line[128] = "";
	char *rest;

	snprintf(path, sizeof(path), "/proc/%d/schedstat", pid);

	FILE *file = fopen(path, "r");

	must(file && fgets(line, sizeof(line), file), path);
	fclose(file);
	out->run_ns = strtoll(line, &rest, 10);
	out->wait_ns = strtoll(rest, NULL, 10);
}

static void print_account(const struct account *account)
{
	printf(" %lld %lld %ld %ld", account->run_ns, account->wait_ns, account->usage.ru_nvcsw,
	       account->usage.ru_nivcsw);
}

static void work(const char *kind, int number, int pipes[2][2], struct account *own)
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
	getrusage(RUSAGE_SELF, &own->usage);
	read_schedstat(getpid(), own);
	_exit(0);
}

static void account(pid_t pid, const struct account *own)
{
	struct account final;

	read_schedstat(pid, &final);
	must(wait4(pid, NULL, 0, &final.usage) == pid, "wait4");
	printf("%d", pid);
	print_account(&final);
	print_account(own);
	putchar('\n');
}

int main(int argc, char **argv)
{
	int pipes[2][2], count = argc > 1 && strcmp(argv[1], "pingpong") == 0 ? 2 : 3;
	pid_t pids[3];
	siginfo_t info;
	struct account *own = mmap(NULL, count * sizeof(*own), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	must(argc == 2 && own != MAP_FAILED && pipe(pipes[0]) == 0 && pipe(pipes[1]) == 0, "usage");
	for (int i = 0; i < count; i++)
		if ((pids[i] = fork()) == 0)
			work(argv[1], i, pipes, &own[i]);
	for (int i = 0; i < count; i++)
		waitid(P_PID, pids[i], &info, WEXITED | WNOWAIT);
	/* A child is reported dead before its last switch. */
	sleep_us(100000);
	for (int i = 0; i < count; i++)
		account(pids[i], &own[i]);
	return 0;
}
