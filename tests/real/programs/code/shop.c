/* shop KIND [FUNCTION]: the programs of cases/code.bash. FUNCTION does half of its work. */
#include "work.h"

#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CLERKS 3
#define LOGGERS 6
#define ROUNDS 20

typedef void *thread_body(void *);

static void start(pthread_t *threads, int count, thread_body *body, void *argument)
{
	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, body, argument);
}

static void join(const pthread_t *threads, int count)
{
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

/* The hottest function, checksum, ends long before the main thread does. */

static NOINLINE void *checksum(void *unused)
{
	WORK(500);
	return unused;
}

static NOINLINE void load(void)
{
	WORK(290);
}

static NOINLINE void arrange(void)
{
	WORK(310);
}

static NOINLINE void render(void)
{
	WORK(400);
}

static void off_path(void)
{
	pthread_t thread;

	start(&thread, 1, checksum, NULL);
	load();
	arrange();
	render();
	join(&thread, 1);
}

/* Threads wait longer for log_lock than for table_lock, but the loggers are done early. */

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;

static NOINLINE void parse(void)
{
	WORK(1);
}

static NOINLINE void rebalance(void)
{
	WORK(4);
}

static NOINLINE void update_table(pthread_mutex_t *lock)
{
	pthread_mutex_lock(lock);
	rebalance();
	pthread_mutex_unlock(lock);
}

static void *clerk(void *lock)
{
	for (int i = 0; i < 80; i++) {
		parse();
		update_table(lock);
	}
	return NULL;
}

static NOINLINE void append_log(void)
{
	pthread_mutex_lock(&log_lock);
	usleep(is_halved(__func__) ? 1000 : 2000);
	pthread_mutex_unlock(&log_lock);
}

static void *logger(void *unused)
{
	for (int i = 0; i < 33; i++) {
		append_log();
		usleep(100);
	}
	return unused;
}

static void take_turns(pthread_mutex_t *lock)
{
	pthread_t clerks[CLERKS], loggers[LOGGERS];

	start(clerks, CLERKS, clerk, lock);
	start(loggers, LOGGERS, logger, NULL);
	join(loggers, LOGGERS);
	join(clerks, CLERKS);
}

static void two_locks(void)
{
	take_turns(&table_lock);
}

static void heap_lock(void)
{
	pthread_mutex_t *lock = malloc(sizeof(*lock));

	pthread_mutex_init(lock, NULL);
	printf("%p\n", (void *)lock);
	take_turns(lock);
	free(lock);
}

/* Two files are written, and one is synced. */

static NOINLINE void commit_record(int file)
{
	if (write(file, "order\n", 6) < 0 || fdatasync(file) < 0)
		exit(1);
}

static void synced(void)
{
	int orders = open("orders.wal", O_WRONLY | O_CREAT | O_TRUNC, 0644);
	int audit = open("audit.log", O_WRONLY | O_CREAT | O_TRUNC, 0644);

	for (int i = 0; i < 6000 && write(audit, "seen\n", 5) > 0; i++)
		if (i % 2 || !is_halved("commit_record"))
			commit_record(orders);
}

/* One of two threads has more to do, and the other spins meanwhile. */

static NOINLINE void relax_rows(int rows)
{
	WORK(rows);
}

static void openmp_barrier(void)
{
	for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel num_threads(2)
		relax_rows(omp_get_thread_num() ? 50 : 15);
	}
}

static NOINLINE void update_cells(void)
{
	WORK(20);
}

static NOINLINE void refine_mesh(void)
{
	WORK(30);
}

static NOINLINE void meet(int round)
{
	static atomic_int arrivals;

	arrivals++;
	while (arrivals < 2 * (round + 1)) {
#ifdef __x86_64__
		__builtin_ia32_pause();
#else
		__asm__ volatile("yield");
#endif
	}
}

static void *solver(void *unused)
{
	static atomic_int solvers;
	int has_mesh = solvers++;

	for (int round = 0; round < ROUNDS; round++) {
		update_cells();
		if (has_mesh)
			refine_mesh();
		meet(round);
	}
	return unused;
}

static void own_barrier(void)
{
	pthread_t threads[2];

	start(threads, 2, solver, NULL);
	join(threads, 2);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} kinds[] = {
		{ "path", off_path }, { "locks", two_locks },	    { "heap", heap_lock },
		{ "sync", synced },   { "openmp", openmp_barrier }, { "barrier", own_barrier },
	};

	halved = argc > 2 ? argv[2] : "";
	for (size_t i = 0; argc > 1 && i < sizeof(kinds) / sizeof(kinds[0]); i++) {
		if (strcmp(argv[1], kinds[i].name) == 0) {
			kinds[i].run();
			return 0;
		}
	}
	return 2;
}
