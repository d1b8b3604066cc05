#include "collector/samples/system_calls.h"

#include <sys/syscall.h>

#include "common/base/compiler.h"

#define CALL(name) SYS_##name, #name
#define PLAIN(name)                                  \
	{                                            \
		SYS_##name, #name, TARGET_NONE, NULL \
	}

static const struct system_call calls[] = {
#if defined(__x86_64__) || defined(__aarch64__)
	{ CALL(futex), TARGET_FUTEX, "wait" },
	{ CALL(read), TARGET_DESCRIPTOR, "read" },
	{ CALL(readv), TARGET_DESCRIPTOR, "read" },
	{ CALL(pread64), TARGET_DESCRIPTOR, "read" },
	{ CALL(preadv), TARGET_DESCRIPTOR, "read" },
	{ CALL(preadv2), TARGET_DESCRIPTOR, "read" },
	{ CALL(recvfrom), TARGET_DESCRIPTOR, "read" },
	{ CALL(recvmsg), TARGET_DESCRIPTOR, "read" },
	{ CALL(recvmmsg), TARGET_DESCRIPTOR, "read" },
	{ CALL(getdents64), TARGET_DESCRIPTOR, "read" },
	{ CALL(readahead), TARGET_DESCRIPTOR, "read" },
	{ CALL(write), TARGET_DESCRIPTOR, "write" },
	{ CALL(writev), TARGET_DESCRIPTOR, "write" },
	{ CALL(pwrite64), TARGET_DESCRIPTOR, "write" },
	{ CALL(pwritev), TARGET_DESCRIPTOR, "write" },
	{ CALL(pwritev2), TARGET_DESCRIPTOR, "write" },
	{ CALL(sendto), TARGET_DESCRIPTOR, "write" },
	{ CALL(sendmsg), TARGET_DESCRIPTOR, "write" },
	{ CALL(sendmmsg), TARGET_DESCRIPTOR, "write" },
	{ CALL(fallocate), TARGET_DESCRIPTOR, "write" },
	{ CALL(ftruncate), TARGET_DESCRIPTOR, "write" },
	{ CALL(fsync), TARGET_DESCRIPTOR, "sync" },
	{ CALL(fdatasync), TARGET_DESCRIPTOR, "sync" },
	{ CALL(syncfs), TARGET_DESCRIPTOR, "sync" },
	{ CALL(sync_file_range), TARGET_DESCRIPTOR, "sync" },
	{ CALL(flock), TARGET_DESCRIPTOR, "lock" },
	{ CALL(fcntl), TARGET_FCNTL, "lock" },
	{ CALL(accept), TARGET_DESCRIPTOR, "accept" },
	{ CALL(accept4), TARGET_DESCRIPTOR, "accept" },
	{ CALL(connect), TARGET_DESCRIPTOR, "connect" },
	{ CALL(ppoll), TARGET_POLL, NULL },
	{ CALL(wait4), TARGET_PID, "wait" },
	{ CALL(waitid), TARGET_WAITID, "wait" },
	/* clang-format off */
	PLAIN(brk), PLAIN(clock_gettime), PLAIN(clock_nanosleep), PLAIN(clone), PLAIN(close),
	PLAIN(copy_file_range), PLAIN(epoll_ctl), PLAIN(epoll_pwait), PLAIN(execve), PLAIN(exit),
	PLAIN(exit_group), PLAIN(faccessat), PLAIN(fstat), PLAIN(getpid), PLAIN(getppid),
	PLAIN(getrandom), PLAIN(getrusage), PLAIN(gettid), PLAIN(io_getevents), PLAIN(io_submit),
	PLAIN(io_uring_enter), PLAIN(ioctl), PLAIN(kill), PLAIN(lseek), PLAIN(madvise),
	PLAIN(membarrier), PLAIN(mkdirat), PLAIN(mmap), PLAIN(mprotect), PLAIN(mremap),
	PLAIN(msgrcv), PLAIN(msgsnd), PLAIN(msync), PLAIN(munmap), PLAIN(nanosleep),
	PLAIN(newfstatat), PLAIN(openat), PLAIN(pipe2), PLAIN(pselect6), PLAIN(readlinkat),
	PLAIN(renameat2), PLAIN(restart_syscall), PLAIN(rt_sigaction), PLAIN(rt_sigprocmask),
	PLAIN(rt_sigsuspend), PLAIN(rt_sigtimedwait), PLAIN(sched_setaffinity),
	PLAIN(sched_yield), PLAIN(semop), PLAIN(semtimedop), PLAIN(sendfile), PLAIN(socket),
	PLAIN(splice), PLAIN(statx), PLAIN(sync), PLAIN(tgkill), PLAIN(unlinkat),
#endif
#ifdef __x86_64__
	{ CALL(poll), TARGET_POLL, NULL },
	PLAIN(access), PLAIN(epoll_wait), PLAIN(fork), PLAIN(lstat), PLAIN(mkdir), PLAIN(open),
	PLAIN(pause), PLAIN(readlink), PLAIN(rename), PLAIN(select), PLAIN(stat), PLAIN(unlink),
	PLAIN(vfork),
#endif
#ifdef SYS_clone3
	PLAIN(clone3),
#endif
#ifdef SYS_epoll_pwait2
	PLAIN(epoll_pwait2),
#endif
	/* clang-format on */
};

const struct system_call *system_call_numbered(long number)
{
	for (size_t i = 0; i < LENGTH_OF(calls); i++)
		if (calls[i].number == number)
			return &calls[i];
	return NULL;
}

const struct system_call *system_call_named(const char *name)
{
	for (size_t i = 0; i < LENGTH_OF(calls); i++)
		if (strcmp(calls[i].name, name) == 0)
			return &calls[i];
	return NULL;
}
