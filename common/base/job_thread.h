/*
 * A second thread, which runs jobs one at a time in the order that they are posted. The first few,
 * and all where there is no second CPU, run at once on the poster's thread.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/cleanup.h"

struct helper;

/* Whether this process may use a second CPU. */
bool helper_has_cpu(void);

struct helper *helper_new(void);
/* Finishes the jobs that were posted. */
void helper_free(struct helper *helper);
DEFINE_AUTO(helper)

/* Returns the job's ticket, which is never 0. Only one thread may post and wait. */
uint64_t helper_post(struct helper *helper, void (*run)(void *), void *argument);
/* Returns once that job and all before it are done. */
void helper_wait(struct helper *helper, uint64_t ticket);
