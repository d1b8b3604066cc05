/* Notes that are waiting to be written (common/tracefile/note.h). A zeroed note_buffer is empty. */
#pragma once

#include <sys/types.h>

#include "common/base/buffer.h"
#include "common/tracefile/note.h"

struct note_buffer {
	struct buffer permanent; /* facts, warnings and probes, which a ring never drops */
	struct buffer timed;
	void (*warn)(const char *text); /* or NULL */
};

void note_buffer_cleanup(struct note_buffer *notes);
void note_buffer_add(struct note_buffer *notes, const struct note *note);
/* Appends all of `from` to `to`, and empties it. */
void note_buffer_move(struct note_buffer *from, struct note_buffer *to);
/* A note with two values and no bytes. */
void note_buffer_pair(struct note_buffer *notes, enum note_kind kind, int64_t ts, int64_t first,
		      int64_t second);
/* The arguments of the process `pid`, and the folder that it is in now. Events call it `event_pid`.
 */
void note_buffer_arguments(struct note_buffer *notes, int64_t ts, pid_t pid, pid_t event_pid,
			   struct slice arguments);
PRINTF_LIKE(3)
void note_buffer_fact(struct note_buffer *notes, const char *key, const char *format, ...);
/* Adds a warning that every report will show. It should be a sentence, and give the remedy. */
PRINTF_LIKE(2) void note_buffer_warn(struct note_buffer *notes, const char *format, ...);
