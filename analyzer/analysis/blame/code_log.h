/*
 * What a later shard of a job's blame has for the samples. A sample keeps the first kind that it is
 * charged with, and may be an earlier shard's, so it is charged only once those are done.
 */
#pragma once

#include "analyzer/analysis/blame/blame.h"
#include "common/base/idmap.h"

/* In place of a kind: its thread held the lock. */
#define CODE_LOG_CONFIRMED KIND_COUNT

struct code_entry {
	size_t sample; /* by samples_index() */
	struct sample_charge charge;
	uint32_t waiter; /* or 0: the thread of a wait that an earlier shard may have charged too */
};

struct code_log {
	int64_t edge_ts; /* the steps up to here are an earlier shard's */
	ARRAY(struct code_entry) entries;
	struct idmap numbers; /* of the entries with no waiter, by sample and kind */
};

static inline void code_log_add(struct code_log *log, struct code_entry entry)
{
	uint64_t key = (uint64_t)entry.sample * (CODE_LOG_CONFIRMED + 1) + entry.charge.kind;
	uint32_t number = entry.waiter ? 0 : idmap_get(&log->numbers, key);

	if (number) {
		log->entries.items[number - 1].charge.weight += entry.charge.weight;
		return;
	}
	*ARRAY_PUSH(log->entries) = entry;
	if (!entry.waiter)
		idmap_put(&log->numbers, key, log->entries.count);
}

static inline void code_log_cleanup(struct code_log *log)
{
	free(log->entries.items);
	idmap_cleanup(&log->numbers);
}
