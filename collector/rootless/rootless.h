/*
 * Where tracefs is closed, this takes the place of the instance and its drain. Perf reports the
 * switches, births, execs and exits of the command's own threads, and they go to the journal as
 * pages of events. One thread uses it at a time.
 */
#pragma once

#include "collector/rootless/task_rings.h"
#include "collector/rootless/transcriber.h"
#include "collector/spool/journal.h"

struct rootless {
	struct tracefile_header header;
	struct task_rings rings;
	struct process_notes processes;
	struct transcriber transcriber;
	struct tracefile_packer *packer;
	int64_t reached_ts; /* all records before this have been read */
};

/*
 * Call it on the thread that will fork the command, which must outlive it. `buffer_bytes` is for
 * each CPU, or 0. Borrows `notes`.
 */
int rootless_new(int64_t buffer_bytes, bool wants_arguments, struct note_buffer *notes,
		 struct rootless **out, struct error *err);
void rootless_free(struct rootless *rootless);
DEFINE_AUTO(rootless)

/* Empties the rings. Yields whether to call it again very soon, as for a program's arguments. */
bool rootless_read(struct rootless *rootless, struct journal *journal);
/* Adds all that has been read to the journal, then the notes, and then a checkpoint. */
void rootless_flush(struct rootless *rootless, struct journal *journal);
/* Reads and flushes for the last time. */
void rootless_finish(struct rootless *rootless, struct journal *journal);
