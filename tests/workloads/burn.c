/* burn MS [LABEL...]: uses that much CPU time. */
#include "tests/workloads/work.h"

int main(int argc, char **argv)
{
	burn_us(1000 * number_at(argc, argv, 1, 100));
	return 0;
}
