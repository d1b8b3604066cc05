/*
 * spawn N [FAILS KILLED]: runs N short processes, one by one, each as "spawn child NUMBER CODE".
 * With two more numbers, that child alone fails, and that one is killed by SIGTERM; without, each
 * exits with its number modulo 7.
 */
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/workloads/work.h"

int main(int argc, char **argv)
{
	if (argc == 4 && strcmp(argv[1], "child") == 0) {
		if (strcmp(argv[3], "-1") == 0)
			raise(SIGTERM);
		return (int)number_at(argc, argv, 3, 0);
	}
	for (long i = 0; i < number_at(argc, argv, 1, 0); i++) {
		long code = argc < 4			       ? i % 7
			    : i == number_at(argc, argv, 3, 0) ? -1
							       : i == number_at(argc, argv, 2, 0);
		char number[24], status[24];

		snprintf(number, sizeof(number), "%ld", i);
		snprintf(status, sizeof(status), "%ld", code);
		if (fork() == 0) {
			execl("/proc/self/exe", "spawn", "child", number, status, (char *)NULL);
			_exit(127);
		}
		wait(NULL);
	}
	return 0;
}
