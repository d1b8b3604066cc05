/* What the blame of a job and that of a service share: the clock, the ledger and the charges. */
#pragma once

#include "analyzer/analysis/blame/code.h"
#include "analyzer/derive/occupancy.h"
#include "common/base/idmap.h"

struct blame_pass {
	const struct survey *survey;
	const struct focus *focus;
	struct blame *blame;
	struct occupancy occupancy;
	struct code_pass code;
	int64_t now;
	uint32_t bucket;
	int64_t bucket_end_ts;
	int64_t unknown_core_ns;
	uint32_t *last_charges;	     /* by utid: an index into the charges, from 1 */
	struct idmap charge_numbers; /* of this bucket, by cause */
};

/* `pass` is zeroed. */
int blame_pass_begin(struct blame_pass *pass, struct blame *blame, const struct survey *survey,
		     struct store *store, struct error *err);
void blame_pass_cleanup(struct blame_pass *pass);
struct charge *blame_pass_find_charge(struct blame_pass *pass, uint32_t kind, uint32_t utid,
				      uint32_t other);
/* For a pass that has charged nothing yet. */
void blame_pass_skip_to(struct blame_pass *pass, size_t bucket);
void blame_pass_next_bucket(struct blame_pass *pass);

/* The cause's charge in this bucket, which goes on until `ts`. It is valid until the next call. */
static inline struct charge *blame_pass_charge(struct blame_pass *pass, struct cause cause,
					       int64_t ts)
{
	uint32_t number = pass->last_charges[cause.utid];
	struct charge *charge = number ? &pass->blame->charges.items[number - 1] : NULL;

	if (unlikely(!charge || charge->bucket != pass->bucket ||
		     charge->cause.kind != cause.kind || charge->cause.other != cause.other))
		charge = blame_pass_find_charge(pass, cause.kind, cause.utid, cause.other);
	charge->last_ts = ts;
	return charge;
}

/* Enters the time up to `ts` in the ledger. Yields the idle CPUs that no thread was queued for. */
static inline int32_t blame_pass_enter(struct blame_pass *pass, struct cpu_shares shares,
				       int64_t ts)
{
	int64_t dur = ts - pass->now, *ledger = pass->blame->ledger;

	pass->blame->used_ns[pass->bucket] += dur * shares.used;
	ledger[LEDGER_USED] += dur * shares.used;
	ledger[LEDGER_OUTSIDE] += dur * shares.outside;
	ledger[shares.throttled ? LEDGER_THROTTLED : LEDGER_IDLE_WHILE_QUEUED] +=
		dur * occupancy_claim(&shares.idle, pass->occupancy.queued);
	if (unlikely(shares.unknown | shares.offline)) {
		ledger[LEDGER_UNKNOWN] += dur * shares.unknown;
		ledger[LEDGER_OFFLINE] += dur * shares.offline;
		pass->unknown_core_ns += dur * shares.unknown;
		if (shares.unknown)
			blame_pass_charge(pass, (struct cause){ .kind = KIND_UNKNOWN }, ts)
				->core_ns += dur * shares.unknown;
	}
	return shares.idle;
}

/* Call it once the time up to `ts`, which is within the bucket, has been charged. */
static inline void blame_pass_move_to(struct blame_pass *pass, int64_t ts)
{
	pass->now = ts;
	if (unlikely(ts == pass->bucket_end_ts))
		blame_pass_next_bucket(pass);
}

/* The ledger's entry for CPUs that are idle until a wake-up from that source. */
static inline enum ledger_entry ledger_entry_of(unsigned source)
{
	static const uint8_t entries[WAKE_SOURCE_COUNT] = {
		[WAKE_UNKNOWN] = LEDGER_UNKNOWN, [WAKE_TASK] = LEDGER_OUTSIDE_PROCESS,
		[WAKE_TIMER] = LEDGER_TIMER,	 [WAKE_DISK] = LEDGER_DISK,
		[WAKE_NETWORK] = LEDGER_NETWORK, [WAKE_IRQ] = LEDGER_DEVICE,
	};

	return entries[source];
}

/* Each walks the timeline, and leaves in *unknown_share how much of its own evidence is missing. */
int job_blame(struct blame_pass *pass, struct store *store, double *unknown_share,
	      struct error *err);
int unexplained_blame(struct blame_pass *pass, struct store *store, double *unknown_share,
		      struct error *err);
int pools_blame(struct blame_pass *pass, struct store *store, double *unknown_share,
		struct error *err);
