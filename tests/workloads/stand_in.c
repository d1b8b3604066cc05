/*
 * stand_in MS [-jTHREADS] [LABEL...]: a tool that takes that much CPU time, in a guest. It pauses
 * all the time, at which QEMU goes on to the next CPU, so it hardly slows the guest's other work.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "tests/workloads/work.h"

#define MAX_THREADS 64
#define PIECE_US 50000

static atomic_long left_us;

static void *work(void *unused)
{
	int64_t until = clock_us(CLOCK_THREAD_CPUTIME_ID);

	for (long us; (us = atomic_fetch_sub(&left_us, PIECE_US)) > 0;) {
		until += us < PIECE_US ? us : PIECE_US;
		while (clock_us(CLOCK_THREAD_CPUTIME_ID) < until) {
#ifdef __x86_64__
			for (int i = 0; i < 20; i++)
				__builtin_ia32_pause();
#endif
		}
	}
	return unused;
}

int main(int argc, char **argv)
{
	long count = argc > 2 && strncmp(argv[2], "-j", 2) == 0 ? strtol(argv[2] + 2, NULL, 10) : 0;
	pthread_t threads[MAX_THREADS];

	must(count <= MAX_THREADS, "threads");
	left_us = 1000 * number_at(argc, argv, 1, 100);
	if (!count)
		work(NULL);
	for (long i = 0; i < count; i++)
		must(pthread_create(&threads[i], NULL, work, NULL) == 0, "thread");
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
