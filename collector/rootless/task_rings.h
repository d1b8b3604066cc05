/*
 * The perf events that report the command's switches, forks, execs and exits, as one stream in time
 * order. They have rings of their own, so that the sampler's large records never crowd them out.
 */
#pragma once

#include <poll.h>

#include "collector/samples/perf_ring.h"
#include "common/base/error.h"

typedef ARRAY(struct pollfd) pollfd_list;

struct task_ring {
	struct perf_ring records;
	/* Holds no switches and is never read. It only wakes the reader at once for an exec. */
	struct perf_ring alerts;
	uint64_t head;	   /* the end of this round's records */
	uint64_t full_at;  /* the head when the ring last had no room, or 0 */
	uint64_t next_end; /* of `next` */
	struct perf_record next;
};

/* A zeroed one is closed. */
struct task_rings {
	ARRAY(struct task_ring) rings;
	ARRAY(struct task_ring *) heap; /* those with a record in this round, the earliest first */
	int64_t round_ts;
	bool has_given; /* the heap's first record */
};

/* Whether this user may have such events: 0, or a negative errno. */
int task_rings_probe(void);
/*
 * Follows the calling thread's future children from their exec on, with all that they start. With
 * `bytes` 0, each CPU's ring suits the memory that this user may lock.
 */
int task_rings_open(struct task_rings *rings, int64_t bytes, struct error *err);
void task_rings_cleanup(struct task_rings *rings);

/* Appends the descriptors that become readable when a round is due. */
void task_rings_list_fds(const struct task_rings *rings, pollfd_list *out);
/* Begins a round of the records from before `ts`, which has passed. */
void task_rings_begin_round(struct task_rings *rings, int64_t ts);
/* The ring whose `next` is the round's next record, valid until the next call; NULL at its end. */
const struct task_ring *task_rings_next(struct task_rings *rings);
/* The kernel tells of a loss only with the ring's next record, which may never come. */
bool task_ring_may_hide_loss(const struct task_ring *ring);
