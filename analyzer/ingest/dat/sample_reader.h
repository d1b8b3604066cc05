/*
 * Turns a recording's records of samples (common/tracefile/sample.h) into events. It holds one
 * record at a time. A zeroed reader has no samples.
 */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/idmap.h"
#include "common/tracefile/reader.h"
#include "common/tracefile/sample.h"

/* A place in `bytes` or `late_bytes`. */
struct stored_bytes {
	size_t offset, size;
};

struct sample_reader {
	const struct tracefile *file;
	size_t next_record;
	struct buffer record;
	size_t record_offset;
	struct note next; /* the sample that sample_reader_take() will give */
	bool has_next;

	int64_t sequence;
	bool is_in_step; /* no record has been missed since a fresh one */
	bool has_begun;	 /* there has been a fresh record */
	int64_t skipped; /* samples that could not be read, since then */

	uint32_t numbering; /* as in event_sample */
	struct buffer bytes;
	ARRAY(struct stored_bytes) texts, stacks;
	ARRAY(struct stored_frame { int64_t values[FRAME_VALUES]; }) frames;
	struct buffer late_bytes;
	ARRAY(struct stored_bytes) late_names;
	struct idmap late_name_index;
	ARRAY(struct event_frame) event_frames;
};

void sample_reader_cleanup(struct sample_reader *reader);

/* Takes a NOTE_LATE_NAME. */
void sample_reader_add_late_name(struct sample_reader *reader, const struct note *note);
/* Gives the next sample's time, or INT64_MAX. This ends the life of the last event. */
int sample_reader_peek(struct sample_reader *reader, int64_t *ts, struct error *err);
/* There must be a next sample. False if it is damaged, and was skipped. */
bool sample_reader_take(struct sample_reader *reader, struct event *event);
