/* A mutex with priority inheritance, so that a real-time thread never waits on a starved holder. */
#pragma once

#include <pthread.h>

#include "common/base/cleanup.h"
#include "common/base/compiler.h"

void lock_init(pthread_mutex_t *lock);

/* Holds owner->lock to the end of the block. */
#define LOCKED(owner) AUTO(lock) UNUSED pthread_mutex_t *locked_ = lock_take(&(owner)->lock)
pthread_mutex_t *lock_take(pthread_mutex_t *lock);
void lock_cleanup(pthread_mutex_t **lock);
