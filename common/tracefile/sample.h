/*
 * A sample is a thread's user stack at one moment, with every frame already named.
 *
 * Samples have records of their own, in time order, so that a reader never holds them all. A record
 * is a chunk of notes. It starts with NOTE_SAMPLE_HEAD, and each text, frame and stack is defined
 * once, before the first sample that needs it. Each kind is numbered from 1 in the order of its
 * definitions; 0 is none.
 *
 * Definitions last until a *fresh* record, which needs no earlier one. A reader that has missed a
 * record, to damage or to a flight recorder's ring, skips to the next fresh one.
 */
#pragma once

#include "common/tracefile/note.h"

#define SAMPLE_MAX_FRAMES 1024
/* A longer name or path is cut off here. */
#define SAMPLE_MAX_TEXT_BYTES 4096

/* The values of NOTE_SAMPLE_HEAD. */
enum {
	HEAD_SEQUENCE, /* 1 more than that of the record before */
	HEAD_IS_FRESH,
	HEAD_VALUES,
};

/* The values of NOTE_FRAME. */
enum {
	FRAME_FUNCTION, /* a text */
	FRAME_MODULE,	/* a text */
	FRAME_FILE,	/* a text */
	FRAME_LINE,
	FRAME_IS_INLINED,
	FRAME_LATE_NAME, /* or 0: a NOTE_LATE_NAME with this number replaces the function */
	FRAME_VALUES,
};

/* The values of NOTE_SAMPLE. */
enum {
	SAMPLE_TID,
	SAMPLE_STACK,
	SAMPLE_FLAGS,
	SAMPLE_PERIOD_NS,
	SAMPLE_CALL, /* a text */
	SAMPLE_OBJECT_KIND,
	SAMPLE_OBJECT,	  /* a text */
	SAMPLE_OPERATION, /* a text */
	SAMPLE_VALUES,
};

enum sample_flag {
	SAMPLE_IS_BLOCKED = 1,
	SAMPLE_IS_CUT = 2,
	SAMPLE_IN_KERNEL = 4,
	SAMPLE_IS_PAUSING = 8,
};

enum sample_object {
	SAMPLE_ON_NOTHING,
	SAMPLE_ON_FUTEX,
	SAMPLE_ON_FILE,
	SAMPLE_ON_PIPE,
	SAMPLE_ON_SOCKET,
	SAMPLE_ON_CHILD,
};
