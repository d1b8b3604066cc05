/*
 * A note records something that no tracepoint tells, such as a command's arguments. Notes are kept
 * in private sections of a recording, which other readers skip. A note has a time on the
 * recording's clock, and ingest merges it with the events. Pids are global, as in events.
 *
 * A note is a kind, some integers and some bytes, so that a later release can add kinds and
 * trailing values. A value that is absent or not known is NOTE_UNKNOWN.
 */
#pragma once

#include <stdint.h>

#include "common/base/slice.h"

#define NOTE_MAX_VALUES 8
#define NOTE_UNKNOWN (-1)

enum note_kind {
	/* Bytes: key, NUL, value (common/tracefile/facts.h). At ts 0 if known at the start. */
	NOTE_FACT = 1,
	/* Bytes: a sentence that every report of this recording shows. */
	NOTE_WARNING = 2,
	/*
	 * A thread that exists at ts. Values: tid, pid, parent's pid, its state letter in /proc,
	 * its CPU, 1 for a kernel thread, priority as in sched_switch. Bytes: name.
	 * Those that give the start's states are read after tracing is on, and have a ts
	 * before the start marker. They may be at ts 0.
	 */
	NOTE_TASK = 3,
	/* The arguments of a process's latest exec. Values: pid. Bytes: as /proc/PID/cmdline. */
	NOTE_ARGV = 4,
	/* At or after the thread's exit event. Values: tid, status as from wait(). */
	NOTE_EXIT_STATUS = 5,
	/* Values: pid, enum note_role. A role covers the process's descendants. */
	NOTE_SCOPE = 6,
	/* The scope's cgroup counters. Values: periods, throttled periods, throttled ns. */
	NOTE_THROTTLE = 7,
	/* A CPU was seen to come or go. Values: cpu, 1 if it is now online. */
	NOTE_CPU_ONLINE = 8,
	/* The recording starts at ts, though its start marker is gone (a flight recorder). */
	NOTE_START = 9,
	/* Events are missing from ts to that CPU's next event. Values: cpu, how many. */
	NOTE_LOST = 10,
	/* A traced function, ahead of its events. common/tracefile/probe_note.h has the layout. */
	NOTE_PROBE = 11,
	/* The recording ends at ts, unless a stop marker has ended it. */
	NOTE_STOP = 12,
	/* The kernel or the collector dropped samples before ts. Values: how many. */
	NOTE_SAMPLES_LOST = 13,
	/* At ts 0: the name of JIT code, found after it was sampled. Values: its number. */
	NOTE_LATE_NAME = 14,

	/* These are only in records of samples. common/tracefile/sample.h has their values. */
	NOTE_SAMPLE_HEAD = 15,
	NOTE_TEXT = 16,	 /* Bytes: the text. */
	NOTE_FRAME = 17, /* A function's call, or the place that it had reached. */
	NOTE_STACK = 18, /* Bytes: the frames' numbers as varints, innermost first. */
	NOTE_SAMPLE = 19,

	/* A thread was seen in a cgroup. Values: tid. Bytes: the cgroup's path. */
	NOTE_CGROUP = 30,
	/* Values: quota ns, period ns, and running totals as in NOTE_THROTTLE. Bytes: the path. */
	NOTE_CGROUP_STAT = 31,

	/* Values: cpu; a length of time that ends at ts; ns of steal, hardirq and softirq in it. */
	NOTE_CPU_COUNTERS = 40,
	/* Values: such a length; ns of pressure in it: cpu, io, io full, memory, memory full. */
	NOTE_PRESSURE = 41,
	/* Values: pid, resident bytes, major faults since its birth. */
	NOTE_MEMORY = 42,

	/*
	 * A mark that is not in the trace marker. Bytes: its text, and then its data. Values: the
	 * tid that made it; the text's size, if there is data.
	 */
	NOTE_MARK = 50,

	/* Allocations and frees are not traced after ts. */
	NOTE_ALLOC_STOP = 60,

	/* A process's working folder, after NOTE_ARGV. Values: pid. Bytes: the path. */
	NOTE_CWD = 70,
};

enum note_role {
	NOTE_ROLE_COMMAND = 1, /* run's command: in scope, and its life is the wall time */
	NOTE_ROLE_MEMBER = 2,  /* in scope, by --pid or --cgroup */
	NOTE_ROLE_SELF = 3,    /* percept: out of scope, but not what it was before its exec */
};

struct note {
	uint16_t kind;
	uint16_t value_count;
	int64_t ts;
	int64_t values[NOTE_MAX_VALUES];
	struct slice bytes;
};

struct cursor;

/*
 * Reads one note that note_encode() wrote, and fills absent values with NOTE_UNKNOWN. Its bytes are
 * borrowed from the cursor's. False at the end, or with in->overrun set for a note that is cut.
 */
bool note_decode(struct cursor *in, struct note *note);
