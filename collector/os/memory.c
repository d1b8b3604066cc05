#include "collector/os/memory.h"

#include <sys/uio.h>

size_t memory_read(pid_t tid, uint64_t address, void *room, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is the other process's address */
	struct iovec ours = { room, size }, theirs = { (void *)(uintptr_t)address, size };
	ssize_t got = process_vm_readv(tid, &ours, 1, &theirs, 1, 0);

	return got < 0 ? 0 : (size_t)got;
}
