/* One CPU's perf ring, which all the events on that CPU write to. */
#pragma once

#include "collector/samples/perf_record.h"
#include "common/base/buffer.h"

struct perf_ring {
	int fd, cpu;
	struct perf_event_mmap_page *control; /* the data follows this page */
	size_t size;			      /* of the data: a power of 2 */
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
/* Lets the kernel overwrite all before `read_to`. */
void perf_ring_release(struct perf_ring *ring);
