/* What thieves took from each thread of a job, or each pool of a service, in each bucket of time.
 */
#pragma once

#include "analyzer/analysis/blame/blame.h"
#include "analyzer/derive/steal.h"
#include "analyzer/timeline/thefts.h"
#include "common/base/idmap.h"

/* One for each kind of finding, in the order of enum kind. */
enum theft_group {
	GROUP_INTERRUPTS,
	GROUP_STEAL,
	GROUP_MEMORY,
	THEFT_GROUPS
};

struct theft_cell {
	uint32_t victim, bucket;
	double running_ns, stalled_ns; /* the second in D waits */
	double fault_ns;	       /* of those, for major faults while memory was short */
	double path_running_ns, path_waiting_ns;
	double work_ns[THEFT_GROUPS]; /* taken from running_ns */
	double wait_ns[THEFT_GROUPS]; /* and from stalled_ns */
};

struct robbed_thread {
	double stolen_ns[THEFT_GROUPS];
	double disk_ns, fault_ns;
};

struct theft_account {
	const struct survey *survey;
	const struct blame *blame;
	thief_list thieves;
	struct steal steal;
	ARRAY(struct theft_cell) cells; /* none if too little was taken to matter */
	struct idmap numbers;
	struct robbed_thread *threads; /* by utid */
};

/* `account` is zeroed. It is filled only if the thieves may have taken `least_ns` of wall time. */
int theft_account_fill(struct theft_account *account, const struct survey *survey,
		       const struct blame *blame, int64_t least_ns, struct store *store,
		       struct error *err);
void theft_account_cleanup(struct theft_account *account);

/* The thread itself in a job, and its role in a service. 0 for one that can have no finding. */
uint32_t theft_victim_of(const struct survey *survey, uint32_t utid);
/* NULL if the victim did nothing then. */
const struct theft_cell *theft_account_find(const struct theft_account *account, uint32_t victim,
					    uint32_t bucket);
/* THEFT_GROUPS for a theft that is the thread's own work. */
enum theft_group theft_group_of(const struct theft_account *account, const struct theft *theft);
/* The thread that the path was on during a job's charge. */
static inline uint32_t theft_path_thread(const struct cause *cause)
{
	return cause->kind == KIND_LOCK && cause->other ? cause->other : cause->utid;
}

/* Whether a charge of that kind is for a wait that the search for memory can be behind. */
static inline bool theft_may_hide_in_wait(enum kind kind)
{
	return kind == KIND_IO || kind == KIND_SLEEP || kind == KIND_DEVICE;
}
