/*
 * Functions to trace.
 *	callee outliers     5,000 calls of handle(); 1000 computes, 2000 sleeps, 3000 is preempted
 *	callee recursion    two threads call fib(10)
 *	callee steady N US  N calls of handle(), US apart
 *	callee sandboxed N  N calls of handle(), under a seccomp filter that forbids uretprobe()
 *	callee jump         leaps out of two calls with longjmp(), and then makes one more
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/workloads/work.h"

#ifdef __clang__
#define TRACED __attribute__((noinline, optnone))
#else
#define TRACED __attribute__((noipa, optimize("O0")))
#endif

/* Yields to a rival on the same CPU for 30 ms. */
static void be_preempted(void)
{
	for (int64_t until = clock_us(CLOCK_MONOTONIC) + 30000; clock_us(CLOCK_MONOTONIC) < until;)
		sched_yield();
}

TRACED static long handle(int id, const char *kind)
{
	if (strcmp(kind, "compute") == 0)
		burn_us(30000);
	else if (strcmp(kind, "sleep") == 0)
		sleep_us(30000);
	else if (strcmp(kind, "preempt") == 0)
		be_preempted();
	return 2L * id;
}

TRACED static int fib(int n) /* NOLINT(misc-no-recursion) */
{
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

TRACED static void leap(jmp_buf *target, int depth) /* NOLINT(misc-no-recursion) */
{
	if (depth)
		leap(target, depth - 1);
	if (target)
		longjmp(*target, 1);
}

static void *recurse(void *result)
{
	*(int *)result = fib(10);
	return NULL;
}

TRACED static void serve(void)
{
	pid_t rival = 0;
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
	for (int id = 0; id < 5000; id++) {
		if (id == 3000 && (rival = fork()) == 0)
			for (;;)
				burn_us(1000);
		handle(id, id == 1000	? "compute"
			   : id == 2000 ? "sleep"
			   : id == 3000 ? "preempt"
					: "quick");
		if (id == 3000 && rival > 0 && kill(rival, SIGKILL) == 0)
			wait(NULL);
	}
}

static void forbid_uretprobe(void)
{
	enum {
		URETPROBE = 335
	};
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, URETPROBE, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = { sizeof(filter) / sizeof(*filter), filter };

	must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
		     prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0,
	     "seccomp");
}

int main(int argc, char **argv)
{
	pthread_t other;
	int results[2];
	jmp_buf target;

	must(argc > 1, "usage");
	if (strcmp(argv[1], "sandboxed") == 0)
		forbid_uretprobe();
	if (strcmp(argv[1], "outliers") == 0) {
		serve();
	} else if (strcmp(argv[1], "recursion") == 0) {
		pthread_create(&other, NULL, recurse, &results[0]);
		recurse(&results[1]);
		pthread_join(other, NULL);
	} else if (strcmp(argv[1], "jump") == 0) {
		if (!setjmp(target))
			leap(&target, 1);
		leap(NULL, 0);
	} else {
		for (int id = 0; id < number_at(argc, argv, 2, 0); id++)
			if (handle(id, "quick") >= 0 && number_at(argc, argv, 3, 0))
				sleep_us(number_at(argc, argv, 3, 0));
	}
	return 0;
}
