/* Holds notes, and lets them out by time; equal times keep their order. A zeroed one is empty. */
#pragma once

#include "common/tracefile/reader.h"

struct note_queue {
	struct buffer bytes;
	ARRAY(struct queued_note {
		int64_t ts;
		size_t offset;
	})
	index;
	size_t taken;
};

/* For AUTO(note_queue). */
void note_queue_cleanup(struct note_queue *queue);

/* Adds notes as note_encode() wrote them. False if the last of them is cut. */
bool note_queue_add(struct note_queue *queue, struct slice notes);
/* Adds every note of a file. */
int note_queue_read(struct note_queue *queue, const struct tracefile *file, struct error *err);

/* The next note's time, or INT64_MAX. */
static inline int64_t note_queue_next_ts(const struct note_queue *queue)
{
	return queue->taken < queue->index.count ? queue->index.items[queue->taken].ts : INT64_MAX;
}

/* There must be a next note. Its bytes are valid until notes are added. */
void note_queue_take(struct note_queue *queue, struct note *note);
