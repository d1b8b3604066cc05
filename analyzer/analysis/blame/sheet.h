/* What the blame of a job and that of a service share: the clock, the ledger and the charges. */
#pragma once

#include "analyzer/analysis/blame/blame.h"
#include "analyzer/derive/occupancy.h"
#include "common/base/idmap.h"

struct sheet {
	const struct survey *survey;
	const struct focus *focus;
	struct blame *blame;
	struct occupancy occupancy;
	int64_t now;
	uint32_t bucket;
	int64_t bucket_end_ts;
	int64_t unknown_core_ns;
	uint32_t *last_charges;	     /* by utid: an index into the charges, from 1 */
	struct idmap charge_numbers; /* of this bucket, by cause */
};

/* `sheet` is zeroed. */
int sheet_begin(struct sheet *sheet, struct blame *blame, const struct survey *survey,
		struct store *store, struct error *err);
void sheet_cleanup(struct sheet *sheet);
struct charge *sheet_find_charge(struct sheet *sheet, struct cause cause);
void sheet_next_bucket(struct sheet *sheet);

/* The cause's charge in this bucket, which goes on until `ts`. It is valid until the next call. */
static inline struct charge *sheet_charge(struct sheet *sheet, struct cause cause, int64_t ts)
{
	uint32_t number = sheet->last_charges[cause.utid];
	struct charge *charge = number ? &sheet->blame->charges.items[number - 1] : NULL;

	if (unlikely(!charge || charge->bucket != sheet->bucket ||
		     charge->cause.kind != cause.kind || charge->cause.other != cause.other))
		charge = sheet_find_charge(sheet, cause);
	charge->last_ts = ts;
	return charge;
}

/* Enters the time up to `ts` in the ledger. Yields the idle CPUs that no thread was queued for. */
static inline int32_t sheet_enter(struct sheet *sheet, struct cpu_shares shares, int64_t ts)
{
	int64_t dur = ts - sheet->now, *ledger = sheet->blame->ledger;

	sheet->blame->used_ns[sheet->bucket] += dur * shares.used;
	ledger[LEDGER_USED] += dur * shares.used;
	ledger[LEDGER_OUTSIDE] += dur * shares.outside;
	ledger[shares.throttled ? LEDGER_THROTTLED : LEDGER_IDLE_WHILE_QUEUED] +=
		dur * occupancy_claim(&shares.idle, sheet->occupancy.queued);
	if (unlikely(shares.unknown | shares.offline)) {
		ledger[LEDGER_UNKNOWN] += dur * shares.unknown;
		ledger[LEDGER_OFFLINE] += dur * shares.offline;
		sheet->unknown_core_ns += dur * shares.unknown;
		if (shares.unknown)
			sheet_charge(sheet, (struct cause){ .kind = KIND_UNKNOWN }, ts)->core_ns +=
				dur * shares.unknown;
	}
	return shares.idle;
}

/* Call it once the time up to `ts`, which is within the bucket, has been charged. */
static inline void sheet_move_to(struct sheet *sheet, int64_t ts)
{
	sheet->now = ts;
	if (unlikely(ts == sheet->bucket_end_ts))
		sheet_next_bucket(sheet);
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
int job_blame(struct sheet *sheet, struct store *store, double *unknown_share, struct error *err);
int pools_blame(struct sheet *sheet, struct store *store, double *unknown_share, struct error *err);
