/* The state of one replay. players.c sets it up for a scenario, and replay.c plays it. */
#pragma once

#include "analyzer/analysis/replay/due_heap.h"
#include "analyzer/analysis/replay/replay.h"

#define GROUPS (1 + MAX_CURES)
/* The same few numbers of threads keep coming back, and division is slow. */
#define CACHED_RATES_BITS 6

struct group {
	due_heap working; /* by work done */
	double done_ns;
	const struct cure *cure;
};

/* How fast each group advances, while they have certain numbers of threads at work. */
struct rates {
	uint64_t counts;		       /* a digit for each group; 0 before the first use */
	double rate[GROUPS], slowness[GROUPS]; /* each is 1 over the other */
	bool is_full;			       /* no CPU is idle */
};

struct player {
	const struct operation *next, *end;
	size_t block;
	void *buffer;
	double scale; /* of its work */
	double chain_work_ns;
	double request_ns;   /* of its cured waits for the disk, still to be taken off its work */
	double wait_work_ns; /* what its cured waits could still take from its work */
	double tick_end_ns;  /* of the timer's delay that it is in, or was in when it was stopped */
	struct group *group;
	uint8_t groups; /* a bit for each cure's group that it can be in */
	bool is_served; /* what it has in the heap is a daemon's work */
	uint32_t signals;
	uint32_t awaited, awaited_number; /* the signal that it is waiting for */
	uint32_t parent, jobs;		  /* its children that are alive and take a slot */
	uint32_t slots, slots_awaited; /* its own limit, if it has one; the limit that stops it */
	uint32_t tokens; /* the slots in use beyond each parent's own, if it keeps the count */
	uint32_t first_slot_waiter, next_slot_waiter; /* at a jobserver */
	uint32_t next_job;			      /* for which it awaits a slot */
	bool is_slot_waiter;
	uint32_t own_slots_awaited; /* of a deferred job: the limit that stops it */
	uint32_t first_ready, last_ready, next_ready; /* such jobs, in order */
	uint32_t first_joiner, next_joiner;
	uint8_t skipped_losses, skipped_waits; /* a bit for each detail */
	uint16_t skipped_delays;	       /* likewise */
	bool has_ended, is_awaited, is_in_tick, is_stopped;
};

struct replay {
	const struct graph *graph;
	struct player *players;
	struct group groups[GROUPS];
	unsigned group_count, kept_losses;
	bool skips_waits; /* some player does */
	bool is_full;	  /* no CPU was idle up to now_ns */
	struct rates rates[1 << CACHED_RATES_BITS];
	due_heap delayed; /* by time */
	uint32_t awaited, early_job, first_job;
	size_t most_working;
	double cpus, now_ns, work_ns, last_chain_work_ns, request_ns, wait_work_ns, served_ns;
	/* At least this much work and loss has to be done in all; and the losses that have begun.
	 */
	double needed_ns, lost_ns;
};

/* `replay` has its graph, its zeroed players and one group. */
void players_cast(struct replay *replay, const struct scenario *scenario);

/* Of the cures that reach its work in that bucket, the widest counts. */
static inline void player_choose_group(struct replay *replay, struct player *player,
				       uint32_t bucket)
{
	player->group = replay->groups;
	for (unsigned i = 1; i < replay->group_count; i++) {
		const struct cure *cure = replay->groups[i].cure;

		if (player->groups >> i & 1 && !cure->spared_buckets[bucket] &&
		    (!player->group->cure || player->group->cure->width < cure->width))
			player->group = &replay->groups[i];
	}
}
