/* An eventfd by which one thread wakes another. It can be polled with other descriptors. */
#pragma once

#include <stdbool.h>

/* Yields a descriptor that the caller closes, or -1. */
int wakeup_fd_new(void);
void wakeup_fd_signal(int wakeup_fd);
/* Waits up to `timeout_ms` (-1: for ever) for a signal. Clears all signals; false if none came. */
bool wakeup_fd_wait(int wakeup_fd, int timeout_ms);
