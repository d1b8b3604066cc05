/*
 * Takes apart Perfetto's FtraceEventBundle, which holds some of one CPU's events, and gives the
 * sorter an entry for each event and for each place where events were lost.
 */
#pragma once

#include "analyzer/ingest/perfetto/process_tree.h"
#include "analyzer/ingest/perfetto/sorter.h"
#include "common/base/array.h"

#define BUNDLES_MAX_EVENT_BYTES 65536
#define COMPACT_NAME_BYTES 16

/*
 * What an entry's bytes are. A bundle keeps no order between its three lists. At equal times the
 * switch goes last, since the others are then most likely the doing of the task that it takes off.
 */
enum entry_form {
	FORM_LOSS_BEFORE,    /* none */
	FORM_EVENT,	     /* an FtraceEvent, which ftrace_decode() accepts */
	FORM_COMPACT_WAKING, /* a struct compact_event */
	FORM_COMPACT_SWITCH, /* the same */
	FORM_LOSS_AFTER,     /* none */
};

struct compact_event {
	int32_t tid;
	int32_t place; /* a switch's next_prio, or a waking's target_cpu */
	int32_t state; /* a switch's prev_state; a waking's flags, or EVENT_UNKNOWN */
	char name[COMPACT_NAME_BYTES];
};

struct bundle_cpu {
	bool has_events, has_pending_loss;
	int64_t first_ts, last_ts;
};

/* Set the two pointers, which it borrows, and zero the rest. */
struct bundles {
	struct sorter *sorter;
	struct process_tree *tree;

	int64_t events, damaged;
	bool has_raw_states; /* the kernel's own bits, which a BPF program sees */
	uint64_t clock;	     /* 0 is the time since boot */
	bool has_boot_offset;
	int64_t boot_offset_ns;

	bool tells_of_overwrites;
	ARRAY(struct bundle_cpu) cpus;
	ARRAY(struct slice) names;
};

void bundles_cleanup(struct bundles *bundles);

/* `follows_drop`: the tracing service lost packets before this one, from the same writer. */
void bundles_add(struct bundles *bundles, struct slice message, bool follows_drop);
/* Events of any CPU may be missing here. */
void bundles_lose_all(struct bundles *bundles);
/* Takes whether the trace lacks its first packets, and its last. */
void bundles_finish(struct bundles *bundles, bool lacks_start, bool lacks_end);
