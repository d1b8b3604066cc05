/*
 * The layouts of NOTE_PROBE: what a reader needs, beside the kernel's formats, to turn uprobe
 * records into calls on another machine. The first value says which layout a note has.
 *
 * A function has two events. Both have the field `sp`; the entry also has `__probe_ip`, `from`
 * (the return address) and `arg1`...; the return has `result`. A str has its address beside it,
 * as `arg1_at` or `result_at`.
 *
 * The return event is the kernel's return probe, or else ordinary probes at several *sites*. It
 * then also has `site`, the roles of the one that was hit, and `to`, the target of a jump. In Go
 * both events have `goroutine` and `stack_top`, since a goroutine changes threads and its stack
 * moves.
 *
 * An allocator's function has its kind (common/callspec/allocator.h) as a fourth string. If it only
 * frees, its return event stays off. Its jump to another of them has no arrival.
 *
 * An object is an ELF file, numbered from 0. Its bias in a process is what the loader added to its
 * addresses. Each entry gives the probed object's bias, as `__probe_ip` less the function's
 * address, so that bias can stand for an address space and no note needs a pid.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/tracefile/note.h"

#define PROBE_MAX_OBJECTS 1024

enum probe_note_kind {
	PROBE_NOTE_FUNCTION = 1,
	PROBE_NOTE_SYMBOLS = 2,
	PROBE_NOTE_MAPPING = 3,
	PROBE_NOTE_LIMIT = 4,
	/* Laid out as a function. A reader that knows no sites would take each for a return. */
	PROBE_NOTE_FUNCTION_WITH_SITES = 5,
};

/* A site may have several roles, which take effect in this order. */
enum site_role {
	/* The start of a function that this one jumps to; with a condition, its own start too. */
	SITE_ARRIVAL = 1,
	SITE_STAY = 2, /* after a conditional jump, which was not taken */
	SITE_JUMP = 4, /* to an arrival, or to its own start */
	SITE_RETURN = 8,
	/* In an allocator with an out-pointer: the next instruction stores `result` at `to`. */
	SITE_STORE = 16,
	/* In an allocator: a jump out of sight, with `result` and `to` as its first two arguments.
	 */
	SITE_HANDOVER = 32,
};

struct probe_note {
	enum probe_note_kind kind;
	uint32_t object; /* for all but a limit */
	union {
		struct {
			uint16_t entry_id, return_id; /* the events' ids */
			uint64_t address;
			uint32_t popped; /* what returning adds to the stack pointer */
			const char *name, *signature, *where; /* the last two may be empty */
			const char *allocator;		      /* its kind, or NULL */
			int64_t min_bytes; /* of the allocator's blocks that count */
		} function;
		/* More of the object's functions, by address, from probe_symbol_add(). */
		struct slice symbols;
		/* In a process where `probed_object` has `probed_bias`, the object has `bias`. */
		struct {
			uint32_t probed_object;
			uint64_t probed_bias, bias;
		} mapping;
		/* Later calls came while the probes were stopping, and are dropped. */
		int64_t max_calls;
	};
};

struct probe_symbol {
	uint64_t address, size;
	const char *name;
};

/* The note is at ts 0, ahead of every event. Its bytes are kept in `bytes`. */
struct note probe_note_pack(const struct probe_note *probe, struct buffer *bytes);
/* Borrows the note's bytes. False for a damaged note, or a layout from a later release. */
bool probe_note_unpack(const struct note *note, struct probe_note *out);

void probe_symbol_add(struct buffer *symbols, const struct probe_symbol *symbol);
/* Takes the first symbol off `symbols`, and borrows its name. False when none is left. */
bool probe_symbol_next(struct slice *symbols, struct probe_symbol *out);
