/* Another process's memory. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* Yields how many bytes it could read, up to the first that is not mapped. */
size_t memory_read(pid_t tid, uint64_t address, void *room, size_t size);
