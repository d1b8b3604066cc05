/*
 * waiter periodic N | sleep N | fsync N [FILE] | socket N: waits N times in one way, and prints for
 * how many microseconds by its own clock. `periodic` wakes each millisecond, and prints how late it
 * was at worst.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/workloads/work.h"

static int64_t be_periodic(long count)
{
	int64_t worst_us = 0;

	while (count--) {
		int64_t due_us = clock_us(CLOCK_MONOTONIC) + 1000;

		sleep_us(1000);

		int64_t late_us = clock_us(CLOCK_MONOTONIC) - due_us;

		worst_us = late_us > worst_us ? late_us : worst_us;
		burn_us(300);
	}
	return worst_us;
}

static void sync_file(const char *path, long count)
{
	static char block[65536];
	int fd = open(path, O_WRONLY | O_CREAT, 0600);

	while (count--)
		must(pwrite(fd, block, sizeof(block), 0) > 0 && fsync(fd) == 0, path);
	close(fd);
}

static bool is_asleep(pid_t pid)
{
	char path[32], state = 0;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);

	FILE *file = fopen(path, "r");

	must(file && fscanf(file, "%*d (%*[^)]) %c", &state) == 1, path);
	fclose(file);
	return state == 'S';
}

/* A child sends each packet over loopback, after some work, once its parent is waiting. */
static void receive_packets(long count)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	char byte = 0;

	must(bind(fd, (struct sockaddr *)&address, size) == 0 &&
		     getsockname(fd, (struct sockaddr *)&address, &size) == 0,
	     "socket");

	pid_t sender = fork();

	while (count--) {
		if (sender) {
			recv(fd, &byte, 1, 0);
			continue;
		}
		burn_us(5000);
		while (!is_asleep(getppid()))
			sched_yield();
		sendto(fd, &byte, 1, 0, (struct sockaddr *)&address, size);
	}
	if (!sender)
		_exit(0);
	wait(NULL);
}

int main(int argc, char **argv)
{
	long count = number_at(argc, argv, 2, 100);
	int64_t start_us = clock_us(CLOCK_MONOTONIC);

	must(argc > 1, "usage");
	if (strcmp(argv[1], "periodic") == 0)
		return printf("%lld\n", (long long)be_periodic(count)) < 0;
	if (strcmp(argv[1], "fsync") == 0)
		sync_file(argc > 3 ? argv[3] : "synced", count);
	else if (strcmp(argv[1], "socket") == 0)
		receive_packets(count);
	else
		while (count--)
			sleep_us(5000);
	printf("%lld\n", (long long)(clock_us(CLOCK_MONOTONIC) - start_us));
	return 0;
}
