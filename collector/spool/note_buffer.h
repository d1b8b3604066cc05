/* Notes that are waiting to be written (common/tracefile/note.h). A zeroed notebook is empty. */
#pragma once

#include "common/base/buffer.h"
#include "common/tracefile/note.h"

struct notebook {
	struct buffer lasting; /* true of the whole recording: a flight recorder never drops them */
	struct buffer timed;
	void (*warn)(const char *text); /* or NULL */
};

void notebook_cleanup(struct notebook *notebook);
void notebook_add(struct notebook *notebook, const struct note *note);
/* Appends all of `from` to `to`, and empties it. */
void notebook_move(struct notebook *from, struct notebook *to);
/* A note with two values and no bytes. */
void notebook_pair(struct notebook *notebook, enum note_kind kind, int64_t ts, int64_t first,
		   int64_t second);
PRINTF_LIKE(3)
void notebook_fact(struct notebook *notebook, const char *key, const char *format, ...);
/* A sentence, with the remedy, that every report will show. */
PRINTF_LIKE(2) void notebook_warn(struct notebook *notebook, const char *format, ...);
