/* Names the function that a return address lies in, from a recording's symbols and mappings. */
#pragma once

#include "common/base/cleanup.h"
#include "common/tracefile/probe_note.h"

struct callers;

struct callers *callers_new(void);
void callers_free(struct callers *callers);
DEFINE_AUTO(callers)

/* Takes a note of symbols or of a mapping, and copies it. */
void callers_add(struct callers *callers, const struct probe_note *note);

/*
 * The function that called a probed one. `object` holds the probe, and was loaded at `bias`. NULL
 * unless exactly one known function holds the call. The name is valid until callers_add().
 */
const char *callers_find(const struct callers *callers, uint32_t object, uint64_t bias,
			 uint64_t return_address);
