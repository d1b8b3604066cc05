/*
 * Where all that is recorded goes: to the spool, to a flight recorder's ring, and to the tap.
 * journal_add() and journal_fail() are for any thread; the rest is for one.
 *
 * After a failed write, or at the size limit, nothing more is taken, and the recording will end at
 * its last checkpoint: the last time up to which every CPU's story is whole.
 */
#pragma once

#include "collector/spool/note_buffer.h"
#include "common/tracefile/piece.h"

/* Sees each piece as it is recorded, from any thread, one at a time. */
struct tap {
	void (*take)(void *context, const struct piece *piece);
	void *context;
};

struct journal_settings {
	int64_t max_bytes;  /* of the finished file; 0 is no limit */
	int64_t ring_bytes; /* 0 unless this is a flight recorder */
	struct tap tap;	    /* optional */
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
/* Empties the notes into the journal. */
void journal_add_notes(struct journal *journal, struct note_buffer *notes);
void journal_fail(struct journal *journal, const struct error *cause);

/* On JOURNAL_FAILED, *cause says why. */
enum journal_state journal_state(struct journal *journal, struct error *cause);
int64_t journal_size(struct journal *journal);
int64_t journal_checkpoint_ts(struct journal *journal);

/* A flight recorder needs a new segment from time to time; any recording needs a first. */
bool journal_wants_segment(struct journal *journal);
/* Begin a segment before reading the machine's state, and give that as its opening. */
void journal_begin_segment(struct journal *journal);
void journal_add_start_notes(struct journal *journal, struct slice notes);

/* Whether a flight recorder's spool has grown as large as its ring, and should be replaced. */
bool journal_wants_new_spool(struct journal *journal);
/* Goes on in the empty file `fd`, starting it with the ring: all of it, or just the newest part. */
int journal_move(struct journal *journal, int fd, bool whole_ring, struct error *err);

/* Writes what there is so far, the closing notes and a proper end to the empty file `fd`. */
int journal_copy(struct journal *journal, int fd, const struct note_buffer *end_notes,
		 struct error *err);
/* Writes the closing notes and a proper end, even when nothing else is taken. */
int journal_close(struct journal *journal, const struct note_buffer *end_notes, struct error *err);
