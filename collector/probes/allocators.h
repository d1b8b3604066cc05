/* Turns --alloc into requests for an allocator's functions. */
#pragma once

#include "collector/probes/request.h"

/* Adds "BINARY", for the C functions that it has, or "BINARY:SYMBOL=KIND,...". */
int allocators_add(struct probe_settings *settings, const char *text, struct error *err);
/* Fails if the requests would see allocations and no frees, or the reverse. */
int allocators_check(const struct probe_settings *settings, struct error *err);

/* Whether it is C++'s placement new or delete, which neither allocates nor frees. */
bool allocators_is_placement(const char *symbol);
