/* One addition to a recording, as a value that can be kept in a ring or handed to a live view. */
#pragma once

#include "common/tracefile/writer.h"

enum piece_kind {
	PIECE_FORMAT,
	PIECE_PAGES,
	PIECE_KALLSYMS,
	PIECE_CMDLINES,
	PIECE_NOTES,
	PIECE_CHECKPOINT,
	PIECE_SAMPLES,
};

struct piece {
	enum piece_kind kind;
	enum tracefile_instance instance; /* PIECE_PAGES */
	uint32_t cpu;			  /* PIECE_PAGES */
	int64_t ts;			  /* PIECE_CHECKPOINT */
	/* A format's system, a NUL and its text; a chunk of pages or samples; lines; or notes. */
	struct slice bytes;
};

/* One allocation that holds the bytes too. The caller frees it. */
struct piece *piece_copy(const struct piece *piece);
int piece_write(const struct piece *piece, struct tracefile_writer *writer, struct error *err);
