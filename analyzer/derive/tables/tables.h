/* The derivations that count and list. Each is in the file of its name. */
#pragma once

#include "analyzer/derive/derivation.h"

/* How many CPUs the table _cpu_strip has at most. */
#define CPU_STRIPS 64

extern const struct derivation activity_derivation;
extern const struct derivation calls_derivation;
extern const struct derivation cgroups_derivation;
extern const struct derivation concurrency_derivation;
extern const struct derivation cpu_activity_derivation;
extern const struct derivation cpu_strips_derivation;
extern const struct derivation cpus_derivation;
extern const struct derivation culprits_derivation;
extern const struct derivation detail_derivation;
extern const struct derivation focus_derivation;
extern const struct derivation latency_derivation;
extern const struct derivation stacks_derivation;
extern const struct derivation stolen_derivation;
extern const struct derivation summary_derivation;
extern const struct derivation timers_derivation;
extern const struct derivation waits_derivation;
extern const struct derivation worst_derivation;
