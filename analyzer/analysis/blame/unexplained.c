/*
 * The blame of a recording with no wakers. Nothing tells what the other threads waited for, or
 * whether a CPU that they left was idle, so the ledger has only "used" and "unknown". Each thread's
 * running time is a charge with no CPUs, from which the phases take their names.
 */
#include "analyzer/analysis/blame/pass.h"

struct unexplained_pass {
	struct blame_pass *pass;
	int64_t *charged_ts; /* by CPU: up to when its thread has been charged */
};

static void charge_cpu(struct unexplained_pass *own, unsigned number, int64_t ts)
{
	const struct cpu_state *cpu = &own->pass->occupancy.cpus[number];
	int64_t dur = ts - MAX(own->charged_ts[number], own->pass->focus->wall_start_ts);

	if (cpu->use == USE_SCOPE && dur > 0)
		blame_pass_charge(own->pass, (struct cause){ KIND_BUSY, cpu->utid, 0 }, ts)
			->own_ns += dur;
	own->charged_ts[number] = ts;
}

static void pass_time(struct unexplained_pass *own, int64_t until_ts)
{
	struct blame_pass *pass = own->pass;

	while (pass->now < until_ts) {
		int64_t ts = MIN(until_ts, pass->bucket_end_ts);
		struct cpu_shares shares = occupancy_shares(&pass->occupancy, pass->now, ts);

		shares.unknown += shares.idle;
		shares.idle = 0;
		blame_pass_enter(pass, shares, ts);
		for (unsigned cpu = 0; ts == pass->bucket_end_ts && cpu < pass->focus->cpu_limit;
		     cpu++)
			charge_cpu(own, cpu, ts);
		blame_pass_move_to(pass, ts);
	}
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct unexplained_pass *own = state;
	struct blame_pass *pass = own->pass;

	EACH_STEP(step, steps, count) {
		pass_time(own, MIN(step->to.ts, pass->focus->wall_end_ts));
		if (step->from.state == STATE_RUNNING)
			charge_cpu(own, step->from.cpu, pass->now);
		if (step->to.state == STATE_RUNNING)
			charge_cpu(own, step->to.cpu, pass->now);
		occupancy_take(&pass->occupancy, step);
	}
}

int unexplained_blame(struct blame_pass *pass, struct store *store, double *unknown_share,
		      struct error *err)
{
	AUTO(mem) int64_t *charged_ts = mem_new(pass->focus->cpu_limit, sizeof(*charged_ts));
	struct unexplained_pass own = { pass, charged_ts };
	int rc = walk_all(store, focus_window(pass->focus), take_steps, &own, err);

	if (rc < 0)
		return rc;
	pass_time(&own, pass->focus->wall_end_ts);
	*unknown_share = 1;
	return 0;
}
