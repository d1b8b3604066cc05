/* Where the probe for a function's entry goes, if its first instruction cannot take one. */
#pragma once

#include "collector/probes/binary_match.h"
#include "collector/spool/note_buffer.h"
#include "common/symbols/elf_code.h"

/*
 * The first instruction that takes a probe, if each call reaches it once, with the stack and the
 * integer arguments as they were. Otherwise 0.
 */
uint64_t entry_site_find(const struct elf_code *code, uint64_t function);

/* Drops the matches that have none, with a warning. It is an error if that leaves no match. */
int entry_site_require(const struct elf_code *code, struct binary_matches *matches,
		       struct note_buffer *notes, struct error *err);
