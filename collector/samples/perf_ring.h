/* One CPU's perf ring, which all the events on that CPU write to. */
#pragma once

#include "collector/samples/perf_record.h"
#include "common/base/buffer.h"

struct perf_ring {
	int fd, cpu;
	struct perf_event_mmap_page *control;
	const char *data;
	size_t size; /* of the data: a power of 2 */
	uint64_t read_to, peeked_to;
	/* Copies of a record that wraps around the ring's end. */
	struct buffer wrapped, peeked;
};

/* Takes `fd` if it succeeds. Otherwise false, with errno set. */
bool perf_ring_map(struct perf_ring *ring, int fd, int cpu, size_t size);
void perf_ring_cleanup(struct perf_ring *ring);

/* The place after the last whole record. */
uint64_t perf_ring_head(const struct perf_ring *ring);
/*
 * Reads the record at *place, which must be before the head, and moves past it. The record is valid
 * until the ring is released, or until `copy` is used again for one that wraps.
 */
struct perf_record perf_ring_read(const struct perf_ring *ring, uint64_t *place,
				  struct buffer *copy);

/* A record of a thread's own switch, which most records are. */
struct perf_switch {
	struct perf_event_header header;
	int32_t pid, tid;
	int64_t ts;
};

/* As perf_ring_read(), if that is the record's kind and it does not wrap. Otherwise false. */
static inline bool perf_ring_read_switch(const struct perf_ring *ring, uint64_t *place,
					 struct perf_switch *out)
{
	size_t at = *place & (ring->size - 1);

	if (at + sizeof(*out) > ring->size)
		return false;
	memcpy(out, ring->data + at, sizeof(*out));
	if (out->header.type != PERF_RECORD_SWITCH || out->header.size != sizeof(*out))
		return false;
	*place += sizeof(*out);
	return true;
}

/* Lets the kernel overwrite all before `read_to`. */
void perf_ring_release(struct perf_ring *ring);
