/*
 * coded MODE...: runs and waits in functions, and on objects, whose names the tests know. A comment
 * such as "at: heavy" marks a line that a test looks for.
 */
#include <alloca.h>
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

#ifdef __clang__
#define KEPT __attribute__((noinline, disable_tail_calls)) static
#else
#define KEPT __attribute__((noipa, optimize("no-optimize-sibling-calls"))) static
#endif
#define INLINED __attribute__((always_inline)) static inline

/* Long enough that any wait is sampled, on a busy machine too. */
#define WAIT_US 300000

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
	char padding[0x40];
	pthread_mutex_t lock;
} table = { .lock = PTHREAD_MUTEX_INITIALIZER };
static int plain_word;

INLINED void churn(int64_t us)
{
	int64_t until = clock_us(CLOCK_THREAD_CPUTIME_ID) + us;

	while (clock_us(CLOCK_THREAD_CPUTIME_ID) < until)
		for (volatile int i = 0; i < 100000;) /* at: churn */
			i++;
}

KEPT void heavy(void)
{
	churn(450000); /* at: heavy */
}

KEPT void light(void)
{
	churn(150000);
}

KEPT void shares(void)
{
	heavy();
	light();
}

KEPT void *take_lock(void *lock)
{
	pthread_mutex_lock(lock); /* at: take_lock */
	pthread_mutex_unlock(lock);
	return NULL;
}

/* The number of this call is in no instruction near `syscall`. */
KEPT void wait_by_number(void)
{
	syscall(SYS_futex, &plain_word, FUTEX_WAIT, 0, &(struct timespec){ 0, WAIT_US * 1000L });
}

KEPT void locks(void)
{
	pthread_mutex_t *all[] = { &cache_lock, &table.lock, calloc(1, sizeof(cache_lock)) };
	pthread_t threads[3];

	printf("%p\n", (void *)all[2]);
	for (int i = 0; i < 3; i++) {
		pthread_mutex_lock(all[i]);
		pthread_create(&threads[i], NULL, take_lock, all[i]);
	}
	wait_by_number();
	for (int i = 0; i < 3; i++) {
		pthread_mutex_unlock(all[i]);
		pthread_join(threads[i], NULL);
	}
	free(all[2]);
}

KEPT void wait_for_file(void)
{
	flock(open("held", O_RDONLY), LOCK_EX);
}

KEPT void wait_for_pipe(int fd)
{
	must(read(fd, &(char){ 0 }, 1) == 1, "read");
}

KEPT int wait_for_client(int listener)
{
	return accept(listener, NULL, NULL);
}

KEPT void wait_for_socket(int fd)
{
	poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, -1);
}

KEPT void wait_for_child(pid_t pid)
{
	waitpid(pid, NULL, 0);
}

static int bound_socket(struct sockaddr_in *address)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(*address);

	*address = (struct sockaddr_in){ AF_INET, 0, { htonl(INADDR_LOOPBACK) }, { 0 } };
	must(bind(fd, (void *)address, size) == 0 && getsockname(fd, (void *)address, &size) == 0,
	     "bind");
	return fd;
}

/* A child ends each of its parent's waits in turn. Prints its pid, and the two ports. */
KEPT void objects(void)
{
	struct sockaddr_in server, client;
	int listener = bound_socket(&server), caller = bound_socket(&client), ends[2];
	int held = open("held", O_CREAT | O_WRONLY, 0600);

	must(listen(listener, 1) == 0 && pipe(ends) == 0 && flock(held, LOCK_EX) == 0, "set up");

	pid_t pid = fork();

	if (!pid) {
		prctl(PR_SET_NAME, "helper");
		sleep_us(WAIT_US);
		flock(held, LOCK_UN);
		sleep_us(WAIT_US);
		must(write(ends[1], "", 1) == 1, "write");
		sleep_us(WAIT_US);
		must(connect(caller, (void *)&server, sizeof(server)) == 0, "connect");
		sleep_us(WAIT_US);
		must(write(caller, "", 1) == 1, "write");
		sleep_us(WAIT_US);
		_exit(0);
	}
	printf("%d %d %d\n", pid, ntohs(server.sin_port), ntohs(client.sin_port));
	wait_for_file();
	wait_for_pipe(ends[0]);
	wait_for_socket(wait_for_client(listener));
	wait_for_child(pid);
}

static void write_and_sync(int fd)
{
	must(pwrite(fd, "x", 1, 0) == 1 && fdatasync(fd) == 0, "sync");
}

KEPT void sync_log(int fd)
{
	write_and_sync(fd);
}

KEPT void sync_first(void)
{
	int fd = open("first", O_CREAT | O_WRONLY, 0600);

	write_and_sync(fd);
	close(fd);
}

KEPT void sync_second(void)
{
	int fd = open("second", O_CREAT | O_WRONLY, 0600);

	write_and_sync(fd);
	close(fd);
}

/* One file stays open, and two others take turns at one descriptor. */
KEPT void syncs(void)
{
	int log = open("log", O_CREAT | O_WRONLY, 0600);
	int64_t until = clock_us(CLOCK_MONOTONIC) + 2L * WAIT_US;

	for (int turn = 0; turn < 20 || clock_us(CLOCK_MONOTONIC) < until; turn++) {
		sync_log(log);
		sync_first();
		sync_second();
	}
}

static int there[2], back[2];

static void *echo(void *unused)
{
	for (char byte; read(there[0], &byte, 1) == 1;) {
		if (byte)
			sleep_us(WAIT_US);
		must(write(back[1], &byte, 1) == 1, "write");
	}
	return unused;
}

KEPT void exchange(char is_slow)
{
	must(write(there[1], &is_slow, 1) == 1 && read(back[0], &is_slow, 1) == 1, "exchange");
}

/* alloca() makes it need its frame pointer, at any level of optimisation. */
KEPT void rare_wait(size_t bytes)
{
	char *volatile room = alloca(bytes);

	*room = 1;
	exchange(*room);
}

/* One long wait among 100,000 short ones. */
KEPT void rare(void)
{
	pthread_t thread;

	must(pipe(there) == 0 && pipe(back) == 0, "pipe");
	pthread_create(&thread, NULL, echo, NULL);
	for (int i = 0; i < 100000; i++) {
		exchange(0);
		if (i == 50000)
			rare_wait(200);
	}
}

KEPT void asleep(void)
{
	pthread_mutex_lock(&cache_lock);
	puts("asleep");
	fflush(stdout);
	take_lock(&cache_lock);
}

KEPT void spin_on_pause(void)
{
	int64_t until = clock_us(CLOCK_THREAD_CPUTIME_ID) + 150000;

	while (clock_us(CLOCK_THREAD_CPUTIME_ID) < until)
		for (int i = 0; i < 100000; i++)
#ifdef __aarch64__
			__asm__ volatile("yield");
#else
			__asm__ volatile("pause");
#endif
}

KEPT void spin_on_yield(void)
{
	int64_t until = clock_us(CLOCK_THREAD_CPUTIME_ID) + 150000;

	while (clock_us(CLOCK_THREAD_CPUTIME_ID) < until)
		for (int i = 0; i < 1000; i++)
			sched_yield();
}

KEPT void spins(void)
{
	spin_on_pause();
	spin_on_yield();
	light();
}

/* Its frame is larger than any copy of a stack. */
KEPT void deep(void)
{
	char room[100000];

	__asm__ volatile("" : : "r"(room) : "memory");
	light();
}

KEPT void on_signal(int number)
{
	(void)number;
	light();
}

KEPT void signalled(void)
{
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
}

KEPT void brief(void)
{
	sleep_us(100);
}

KEPT void nap(void)
{
	sleep_us(1000);
}

static void *exec_light(void *unused)
{
	execl("/proc/self/exe", "coded", "brief", "light", NULL);
	return unused;
}

/* A thread that execs takes the main one's tid. */
KEPT void reborn(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, exec_light, NULL);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = { { "shares", shares }, { "light", light },
		      { "locks", locks },   { "objects", objects },
		      { "syncs", syncs },   { "rare", rare },
		      { "asleep", asleep }, { "spins", spins },
		      { "deep", deep },	    { "signalled", signalled },
		      { "brief", brief },   { "reborn", reborn },
		      { "nap", nap } };

	for (int i = 1; i < argc; i++)
		for (size_t mode = 0; mode < sizeof(modes) / sizeof(*modes); mode++)
			if (strcmp(argv[i], modes[mode].name) == 0)
				modes[mode].run();
	return 0;
}
