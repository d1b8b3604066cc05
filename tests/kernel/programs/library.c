/*
 * library MODE [FILE [OPTIONS]]: uses libpercept, and exits with the errno of a call that fails.
 *	part     records a span around a sleep of 50 ms, between marks that are not recorded
 *	threads  four threads write 500 spans each, and a child writes a mark
 *	restart  a thread marks without a pause, while three recordings start and stop
 *	die      is killed while it records, and leaves a child
 *	marks    only marks, as under `percept run`
 */
#include <errno.h>
#include <percept.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_bool is_done;

static void check(int rc)
{
	if (rc)
		exit(-rc);
}

static void nap(void)
{
	check(percept_span_begin("nap"));
	usleep(50000);
	check(percept_span_end());
}

static void *write_spans(void *unused)
{
	for (int i = 0; i < 500; i++) {
		check(percept_span_begin("outer"));
		check(percept_span_begin("inner"));
		check(percept_span_end());
		check(percept_span_end());
	}
	return unused;
}

static void *keep_marking(void *unused)
{
	while (!is_done) {
		check(percept_mark("tick"));
		usleep(100);
	}
	return unused;
}

static void use_threads(void)
{
	pthread_t threads[4];
	int status = 0;

	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, write_spans, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	if (fork() == 0)
		_exit(percept_mark("child") != 0 || percept_stop() != -ENOENT);
	check(wait(&status) < 0 || status ? -ECHILD : 0);
}

static void restart(const char *file)
{
	pthread_t thread;

	pthread_create(&thread, NULL, keep_marking, NULL);
	for (int i = 0; i < 3; i++) {
		check(percept_stop());
		check(percept_start(file, NULL));
		check(percept_start(file, NULL) == -EBUSY ? 0 : -EEXIST);
		nap();
	}
	is_done = 1;
	pthread_join(thread, NULL);
}

static void write_odd_marks(void)
{
	char text[4098] = { 0 };

	check(percept_mark("B|1|50% \n done "));
	memset(text, '|', 4096);
	check(percept_mark(text));
	nap();
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		write_odd_marks();
		return 0;
	}
	check(percept_mark("before"));
	check(percept_start(argv[2], argv[3]));
	printf("%d\n", getpid());
	fflush(stdout);
	nap();
	if (strcmp(argv[1], "threads") == 0)
		use_threads();
	if (strcmp(argv[1], "restart") == 0)
		restart(argv[2]);
	if (strcmp(argv[1], "die") == 0) {
		if (fork() == 0)
			_exit((int)sleep(2));
		raise(SIGKILL);
	}
	check(percept_stop());
	check(percept_mark("after"));
	return wait(NULL) < 0 ? 0 : ECHILD;
}
