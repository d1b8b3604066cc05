/*
 * Allocates in every way, and keeps its own tally. Each block is a line of CSV on stdout, written
 * when it is freed or given up: address, size, caller, and whether it was freed. stdio is avoided,
 * as it would allocate too.
 *
 *	heap forms | threads | family | churn COUNT | wait
 */
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALLER __attribute__((noipa))
#define THREADS 3
#define ROUNDS 300

struct block {
	void *address;
	size_t size;
	const char *caller;
};

static volatile size_t too_much = SIZE_MAX / 2;
static _Atomic size_t live, peak;

#define GOT(address, size) got(address, size, __func__)

static struct block got(void *address, size_t size, const char *caller)
{
	if (!address)
		abort();

	size_t now = atomic_fetch_add(&live, size) + size;

	if (now > atomic_load(&peak))
		atomic_store(&peak, now);
	return (struct block){ address, size, caller };
}

static void *tell(struct block block, int is_freed)
{
	char line[128];
	int size = snprintf(line, sizeof(line), "%zu,%zu,%s,%d\n", (size_t)block.address,
			    block.size, block.caller, is_freed);

	if (write(STDOUT_FILENO, line, size) != size)
		abort();
	atomic_fetch_sub(&live, is_freed ? block.size : 0);
	return block.address;
}

static void *drop(struct block block)
{
	return tell(block, 1);
}

static void leak(struct block block)
{
	tell(block, 0);
}

CALLER static void plain(void)
{
	struct block large = GOT(malloc(1 << 20), 1 << 20);

	leak(GOT(malloc(100), 100));
	leak(GOT(calloc(30, 200), 6000));
	free(drop(GOT(calloc(5000, 1), 5000)));
	free(drop(GOT(calloc(100, 2), 200)));
	free(drop(GOT(malloc(0), 0)));
	free(drop(large));
	free(NULL);
	if (malloc(too_much) || calloc(too_much, 4))
		abort();
}

CALLER static void resizes(void)
{
	struct block block = GOT(realloc(NULL, 5000), 5000);

	block = GOT(realloc(drop(block), 4500), 4500);
	leak(GOT(malloc(4096), 4096));
	block = GOT(realloc(drop(block), 300000), 300000);
	block = GOT(realloc(drop(block), 10), 10);
	block = GOT(reallocarray(drop(block), 90, 100), 9000);
	if (realloc(block.address, too_much) || reallocarray(block.address, too_much, 4))
		abort();
	leak(block);
	free(realloc(drop(GOT(malloc(7000), 7000)), 0));
}

CALLER static void aligned(void)
{
	void *address = NULL;

	free(drop(GOT(aligned_alloc(256, 8192), 8192)));
	leak(GOT(memalign(8, 40), 40));
	free(drop(GOT(valloc(5001), 5001)));
	for (size_t alignment = 8; alignment <= 4096; alignment *= 8) {
		if (posix_memalign(&address, alignment, 4000 + alignment))
			abort();
		free(drop(GOT(address, 4000 + alignment)));
	}
	if (!posix_memalign(&address, 3, 5000) || posix_memalign(&address, 64, 12345))
		abort();
	leak(GOT(address, 12345));
}

/* Each thread frees or resizes whatever block another has left here. */
static struct block shared;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

CALLER static void *trade(void *unused)
{
	for (size_t i = 0; i < ROUNDS; i++) {
		struct block mine = GOT(malloc(2000 + i), 2000 + i);

		pthread_mutex_lock(&lock);

		struct block theirs = shared;

		shared = mine;
		pthread_mutex_unlock(&lock);
		if (i % 2)
			theirs = GOT(realloc(drop(theirs), 9000), 9000);
		free(drop(theirs));
	}
	return unused;
}

CALLER static void threads(void)
{
	pthread_t traders[THREADS];

	mallopt(M_ARENA_MAX, 1);
	shared = GOT(malloc(2000), 2000);
	for (size_t i = 0; i < THREADS; i++)
		pthread_create(&traders[i], NULL, trade, NULL);
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(traders[i], NULL);
	leak(shared);
}

/* The child frees its copy of the parent's block, and its next program uses the same addresses. */
CALLER static void family(char *program)
{
	struct block inherited = GOT(malloc(3000), 3000);

	if (!fork()) {
		free(inherited.address);
		leak(GOT(malloc(3000), 3000));
		execl(program, program, "forms", NULL);
	}
	wait(NULL);
	leak(inherited);
}

CALLER static void churn(long count)
{
	while (count--)
		free(malloc(64));
}

/* It makes the file "ready", and goes on at each byte from the FIFO "go". */
CALLER static void wait_twice(void)
{
	struct block early = GOT(malloc(1111), 1111);
	int go = open("go", O_RDWR);
	char byte;

	close(creat("ready", 0600));
	if (read(go, &byte, 1) != 1)
		abort();
	free(early.address);
	free(drop(GOT(malloc(2222), 2222)));
	leak(GOT(malloc(3333), 3333));
	close(creat("done", 0600));
	if (read(go, &byte, 1) != 1)
		abort();
}

int main(int argc, char **argv)
{
	if (argc > 2) {
		churn(atol(argv[2]));
	} else if (strcmp(argv[1], "threads") == 0) {
		threads();
	} else if (strcmp(argv[1], "family") == 0) {
		family(argv[0]);
	} else if (strcmp(argv[1], "wait") == 0) {
		wait_twice();
	} else {
		char line[32];

		plain();
		resizes();
		aligned();
		return write(creat("peak", 0600), line, sprintf(line, "%zu", atomic_load(&peak))) <
		       0;
	}
	return 0;
}
