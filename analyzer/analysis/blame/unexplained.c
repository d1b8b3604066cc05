/*
 * The blame of a recording with no wakers. Nothing tells what the other threads waited for, or
 * whether a CPU that they left was idle, so the ledger has only "used" and "unknown". Each thread's
 * running time is a charge with no CPUs, from which the phases take their names.
 */
#include "analyzer/analysis/blame/pass.h"

static void pass_time(struct blame_pass *pass, int64_t until_ts)
{
	while (pass->now < until_ts) {
		int64_t ts = MIN(until_ts, pass->bucket_end_ts);
		struct cpu_shares shares = occupancy_shares(&pass->occupancy, pass->now, ts);

		shares.unknown += shares.idle;
		shares.idle = 0;
		blame_pass_enter(pass, shares, ts);
		for (unsigned number = 0; number < pass->focus->cpu_limit; number++) {
			const struct cpu_state *cpu = &pass->occupancy.cpus[number];

			if (cpu->use == USE_SCOPE)
				blame_pass_charge(pass, (struct cause){ KIND_BUSY, cpu->utid, 0 },
						  ts)
					->own_ns += ts - pass->now;
		}
		blame_pass_move_to(pass, ts);
	}
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct blame_pass *pass = state;

	EACH_STEP(step, steps, count) {
		pass_time(pass, MIN(step->to.ts, pass->focus->wall_end_ts));
		occupancy_take(&pass->occupancy, step);
	}
}

int unexplained_blame(struct blame_pass *pass, struct store *store, double *unknown_share,
		      struct error *err)
{
	int rc = walk_all(store, focus_window(pass->focus), take_steps, pass, err);

	if (rc < 0)
		return rc;
	pass_time(pass, pass->focus->wall_end_ts);
	*unknown_share = 1;
	return 0;
}
