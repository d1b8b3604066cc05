/* openmp static|dynamic|critical|private: loops over the rows of a triangle, or with a slow sum. */
#include <stdio.h>
#include <string.h>

#define ROUNDS 20
#define ROWS 400

static double row(long length)
{
	double sum = 0;

	for (long i = 1; i <= length; i++)
		sum += 1.0 / (double)i;
	return sum;
}

static double one_round(const char *kind)
{
	double sum = 0;

	if (strcmp(kind, "static") == 0) {
#pragma omp parallel for schedule(static) reduction(+ : sum)
		for (long i = 0; i < ROWS; i++)
			sum += row(i * i * 3);
		return sum;
	}
	if (strcmp(kind, "dynamic") == 0) {
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
		for (long i = 0; i < ROWS; i++)
			sum += row(i * i * 3);
		return sum;
	}

	int is_critical = strcmp(kind, "critical") == 0;

#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
	for (long i = 0; i < ROWS / 10; i++) {
		sum += row(100000 + i);
		if (is_critical) { /* NOLINT(bugprone-branch-clone): the pragma differs */
#pragma omp critical
			sum += row(1200000 + i);
		} else {
			sum += row(1200000 + i);
		}
	}
	return sum;
}

int main(int argc, char **argv)
{
	double sum = 0;

	for (int round = 0; round < ROUNDS && argc > 1; round++)
		sum += one_round(argv[1]);
	printf("%f\n", sum);
	return 0;
}
