/*
 * A task that keeps its CPU writes no event, so a recording would not show that it is running. This
 * runs a thread briefly on each CPU, and the resulting sched_switch names the task that was there.
 */
#pragma once

#include "common/base/cpulist.h"

/* Skips a CPU that this process may not use, or that does not yield it a turn soon. */
void force_switch_on_cpus(const struct cpulist *cpus);
