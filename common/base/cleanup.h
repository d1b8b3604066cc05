/* Scope-bound ownership: a variable marked AUTO(thing) is passed to thing_free() at scope's end. */
#pragma once

#include <stdlib.h>
#include <unistd.h>

#define AUTO(name) __attribute__((cleanup(name##_cleanup)))

/* Enables AUTO(name) for `struct name *`. name_free() must accept NULL. */
#define DEFINE_AUTO(name)                                        \
	static inline void name##_cleanup(struct name **pointer) \
	{                                                        \
		name##_free(*pointer);                           \
	}

/* Takes a pointer out of its AUTO variable. */
#define MOVE(pointer)                                 \
	({                                            \
		__typeof__(pointer) moved_ = pointer; \
		(pointer) = NULL;                     \
		moved_;                               \
	})

/* AUTO(mem): any pointer from common/base/mem.h or malloc(). */
static inline void mem_cleanup(void *pointer)
{
	free(*(void **)pointer);
}

/* AUTO(fd): a descriptor, or -1. */
static inline void fd_cleanup(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

/* Takes a descriptor out of its AUTO variable. */
static inline int fd_take(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}
