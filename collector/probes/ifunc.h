/* An IFUNC's symbol leads to its resolver, which only the loader calls. */
#pragma once

#include "collector/probes/binary_match.h"
#include "collector/spool/note_buffer.h"
#include "common/symbols/elf_code.h"

/*
 * Replaces each IFUNC among the matches by its implementations, under its own name, and warns of
 * what it did. It is an error if that leaves no match.
 */
int ifunc_expand(const struct elf_code *code, struct binary_matches *matches,
		 struct note_buffer *notes, struct error *err);
