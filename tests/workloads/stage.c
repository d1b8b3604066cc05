/*
 * stage NAME BURN_US SLEEP_US [COUNT]: a stage of a pipeline. For each 16 KB block of its input, or
 * with COUNT of its own making, it works, sleeps, and passes the block on.
 */
#include <unistd.h>

#include "tests/workloads/work.h"

int main(int argc, char **argv)
{
	static char block[16384];
	long count = number_at(argc, argv, 4, -1);

	setvbuf(stdin, NULL, _IONBF, 0);
	while (count < 0 ? fread(block, sizeof(block), 1, stdin) == 1 : count-- > 0) {
		burn_us(number_at(argc, argv, 2, 0));
		if (number_at(argc, argv, 3, 0))
			sleep_us(number_at(argc, argv, 3, 0));
		must(write(STDOUT_FILENO, block, sizeof(block)) > 0, "write");
		if (!count)
			break;
	}
	return 0;
}
