/* Turns the kernel's records into typed events. */
#pragma once

#include "analyzer/ingest/call_decoder.h"
#include "analyzer/ingest/dat/formats.h"
#include "analyzer/ingest/dat/kallsyms.h"
#include "analyzer/ingest/task_state.h"
#include "common/tracefile/marker.h"
#include "common/tracefile/reader.h"

#define DECODER_MAX_FRAMES 48
#define DECODER_STATES 8192

/* Set the first three, zero the rest, and then add formats. It must not move after that. */
struct decoder {
	bool big_endian;
	uint8_t word_size;
	const struct tracefile *file; /* has the symbols for stacks; may be NULL */

	struct formats formats;
	struct call_decoder *calls; /* once there is a probe */
	struct marker_reader markers;

	bool trusts_states; /* the kernel is not among those that store prev_state wrongly */
	struct state_evidence evidence;
	uint8_t states[DECODER_STATES];	      /* a trusted prev_state's meaning, once met */
	uint32_t state_codes[DECODER_STATES]; /* or its code for task_state.h, plus 1 */

	bool has_read_symbols;
	struct kallsyms kallsyms;
	struct slice frames[DECODER_MAX_FRAMES];

	int64_t damaged, unknown, duplicates, broken_marks;
};

void decoder_cleanup(struct decoder *decoder);
/* Takes a NOTE_PROBE. */
void decoder_add_probe(struct decoder *decoder, const struct note *note);

/*
 * Sets all of `event` but its ts and cpu; it borrows from the record and the decoder. A record that
 * is damaged is counted, and gives EVENT_OTHER.
 */
void decoder_decode(struct decoder *decoder, uint32_t instance, struct slice raw,
		    struct event *event);
