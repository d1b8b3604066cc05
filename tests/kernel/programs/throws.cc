// Calls that end in each way that a compiler makes. Build it with -O2.
#include <cstdio>
#include <cstring>
#include <pthread.h>
#include <unistd.h>

#define TRACED extern "C" __attribute__((noipa))

TRACED long odd_only(long n)
{
	if (n % 2 == 0)
		throw n;
	return 10 * n;
}

TRACED long several(long n)
{
	switch (n) {
	case 0: return odd_only(1) + 1;
	case 1: return 7;
	case 2: return odd_only(3) * 3;
	case 3: return odd_only(5) - 8;
	case 4: return odd_only(7) ^ 1;
	}
	return -1;
}

// Its handler goes to a cold part.
TRACED long catches(long n)
{
	try {
		return odd_only(n) + 1;
	} catch (long) {
		return -n;
	}
}

// Ends with a jump to odd_only().
TRACED long forwards(long n)
{
	if (n < 0)
		throw n;
	return odd_only(n);
}

// Ends with a jump to the C library.
TRACED int naps(long us)
{
	return usleep(us);
}

TRACED long descends(long depth)
{
	volatile long below = depth ? descends(depth - 1) : 0;

	return below + 1;
}

// Each call has the same return address and the same stack pointer.
TRACED long attempt(long (*function)(long), long n)
{
	try {
		return function(n) + 1;
	} catch (long) {
		return 0;
	}
}

TRACED long attempt_deeper(long (*function)(long), long n)
{
	return attempt(function, n) + 1;
}

TRACED void *quits(void *)
{
	pthread_exit(nullptr);
}

static void *clean_up_after_quitting(void *)
{
	struct Guard {
		~Guard() { puts("cleaned up"); }
	} guard;

	return quits(nullptr);
}

int main(int, char **argv)
{
	pthread_t thread;

	if (!strcmp(argv[1], "each")) {
		for (long n = 0; n < 6; n++)
			printf("%ld %ld\n", several(n), catches(n));
	} else if (!strcmp(argv[1], "alternate")) {
		for (long n = 0; n < 6; n++)
			attempt(odd_only, n);
	} else if (!strcmp(argv[1], "forward")) {
		attempt(forwards, 1);
		attempt(forwards, 2);
		attempt(odd_only, 3);
		attempt(forwards, -1);
		attempt(odd_only, 5);
		attempt(forwards, 7);
	} else if (!strcmp(argv[1], "deeper")) {
		attempt(odd_only, 0);
		attempt_deeper(odd_only, 1);
	} else if (!strcmp(argv[1], "nap")) {
		naps(1000);
	} else if (!strcmp(argv[1], "deep")) {
		descends(99);
	} else {
		pthread_create(&thread, nullptr, clean_up_after_quitting, nullptr);
		pthread_join(thread, nullptr);
	}
}
