/*
 * The journal passes each recorded piece to the spool file, to a flight recorder's ring, and to the
 * tap. Any thread may call journal_add() and journal_fail(); the other functions belong to one
 * thread.
 *
 * After a failed write, or at the size limit, the spool takes nothing more, and the recording ends
 * at its last checkpoint: the last time up to which it has every CPU's events. A flight recorder's
 * spool is only a copy of its ring, so there a failed write leaves the spool behind, and the
 * recording goes on.
 */
#pragma once

#include "collector/spool/note_buffer.h"
#include "common/tracefile/piece.h"

/* Is given each piece as it is recorded. The calls come from any thread, but one at a time. */
struct tap {
	void (*take)(void *context, const struct piece *piece);
	void *context;
};

struct journal_settings {
	int64_t max_bytes;	 /* of the finished file; 0 is no limit */
	int64_t ring_bytes;	 /* 0 unless this is a flight recorder */
	bool has_short_segments; /* so that its last seconds can be copied alone */
	struct tap tap;		 /* optional */
};

struct journal;

enum journal_state {
	JOURNAL_OPEN,
	JOURNAL_AT_LIMIT,
	JOURNAL_FAILED,
};

/* Borrows `fd`, an empty file, and the header. */
int journal_new(int fd, const struct tracefile_header *header, struct journal_settings settings,
		struct journal **out, struct error *err);
void journal_free(struct journal *journal);

void journal_add(struct journal *journal, const struct piece *piece);
/* Adds the notes, and empties their buffer. */
void journal_add_notes(struct journal *journal, struct note_buffer *notes);
void journal_fail(struct journal *journal, const struct error *cause);

/* On JOURNAL_FAILED, *cause says why. */
enum journal_state journal_state(struct journal *journal, struct error *cause);
/* Whether that failure was a full disk or quota. */
bool journal_ran_out_of_space(struct journal *journal);
int64_t journal_size(struct journal *journal);
int64_t journal_checkpoint_ts(struct journal *journal);

/* Whether this is a flight recorder whose newest segment is full. */
bool journal_wants_segment(struct journal *journal);
/*
 * Begin a segment before reading the machine's state, and then add that state as its start notes.
 * Only the first segment's go to the spool.
 */
void journal_begin_segment(struct journal *journal);
void journal_add_start_notes(struct journal *journal, int64_t ts, struct slice notes);

/* Whether a flight recorder has taken in 3/4 of its ring's size since it last tried to move. */
bool journal_wants_new_spool(struct journal *journal);
/* Continues in the empty file `fd`, which first gets the whole ring. */
int journal_move(struct journal *journal, int fd, struct error *err);
/* Writes no more to a flight recorder's spool, until a move succeeds. */
void journal_leave_spool(struct journal *journal, const struct error *cause);
/* Whether the spool has been left, or could not be written. If so, *cause says why. */
bool journal_spool_is_behind(struct journal *journal, struct error *cause);
/* Tries to add notes to the spool alone, even if it is behind. */
void journal_annotate_spool(struct journal *journal, struct slice notes);

/*
 * Writes the recording so far, the end notes and an end record to the empty file `fd`. A flight
 * recorder leaves out the segments that ended by `since_ts`.
 */
int journal_copy(struct journal *journal, int fd, int64_t since_ts,
		 const struct note_buffer *end_notes, struct error *err);
/* Writes the end notes and an end record, even after a failure or at the size limit. */
int journal_close(struct journal *journal, const struct note_buffer *end_notes, struct error *err);
