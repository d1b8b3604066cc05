/* The parts of a finding's sentence that name functions, lines and objects. */
#pragma once

#include "analyzer/analysis/findings/places.h"

/* " at cache_lock", or nothing. The caller frees it. */
char *code_phrase_lock(const struct place *wait);
/* "waited for fdatasync of orders.wal in commit_record (db.c:40)"; with no object, `plain`. */
void code_phrase_add_wait(struct buffer *out, const struct place *wait, bool is_for_disk,
			  const char *plain);
/* ", in sched_yield from wait_turn (a.c:3)". */
void code_phrase_add_spin(struct buffer *out, const struct place *spin);
/* Appends where the work was done, or for a lock, where threads waited and what the holder did. */
void code_phrase_complete(char **text, const struct places *places, enum kind kind);
