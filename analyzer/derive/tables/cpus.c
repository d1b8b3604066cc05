/* Each CPU's time by its use, and why the scope's threads queued. */
#include "analyzer/derive/occupancy.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/derive/totals.h"
#include "analyzer/store/rows.h"

struct cpu_account {
	bool was_online;
	int64_t since_ts, since_stuck_ns;
	int64_t vacant_ns[CPU_USES]; /* by use, while no thread ran */
	int64_t idle_while_queued_ns, switches, migrations;
	int64_t queued, queued_ns, max_queued; /* of all threads, in the scope or not */
};

struct cpus {
	struct occupancy occupancy;
	struct cpu_account *accounts;
	struct cpu_totals *totals;
	int64_t *held_ns; /* by utid */
	bool *is_queued;  /* likewise */
	int64_t now;
	int64_t stuck_ns; /* time so far with a thread queued for a busy CPU */
	int64_t behind_outside_ns, beside_idle_ns, beside_barred_ns;
};

static int begin(void *state, struct store *store UNUSED, const struct focus *focus,
		 struct error *err UNUSED)
{
	struct cpus *cpus = state;

	cpus->now = focus->wall_start_ts;
	cpus->accounts = mem_new_apart(focus->cpu_limit, sizeof(*cpus->accounts));
	cpus->totals = mem_new_apart(focus->cpu_limit, sizeof(*cpus->totals));
	cpus->held_ns = mem_new_apart(focus->utid_limit, sizeof(*cpus->held_ns));
	cpus->is_queued = mem_new_apart(focus->utid_limit, sizeof(*cpus->is_queued));
	for (unsigned cpu = 0; cpu < focus->cpu_limit; cpu++)
		cpus->accounts[cpu].since_ts = cpus->now;
	occupancy_begin(&cpus->occupancy, focus);
	return 0;
}

static void pass_time(struct cpus *cpus, int64_t ts)
{
	struct occupancy *occupancy = &cpus->occupancy;
	int64_t dur = ts - cpus->now;

	if (occupancy->queued) {
		int32_t idle = occupancy_shares(occupancy, cpus->now, ts).idle;
		int32_t stuck = occupancy->behind_scope;

		cpus->stuck_ns += stuck || occupancy->contested ? dur : 0;
		cpus->behind_outside_ns += dur * occupancy_behind_outside(occupancy, idle);
		cpus->beside_idle_ns += dur * occupancy_claim(&stuck, idle);
		cpus->beside_barred_ns += dur * MIN(stuck, occupancy->uses[false][USE_IDLE]);
	}
	cpus->now = ts;
}

/* Brings a CPU's account up to now, before its state changes. */
static void settle(struct cpus *cpus, int number)
{
	if (number < 0 || cpus->accounts[number].since_ts == cpus->now)
		return;

	struct cpu_account *account = &cpus->accounts[number];
	const struct cpu_state *cpu = &cpus->occupancy.cpus[number];
	int64_t dur = cpus->now - account->since_ts;

	if (!cpu->utid)
		account->vacant_ns[cpu->use] += dur;
	account->queued_ns += account->queued * dur;
	account->max_queued = MAX(account->max_queued, account->queued);
	if (cpu->use == USE_IDLE)
		account->idle_while_queued_ns += cpus->stuck_ns - account->since_stuck_ns;
	if (cpu->queued && cpu->utid)
		cpus->held_ns[cpu->utid] += dur;
	account->since_ts = cpus->now;
	account->since_stuck_ns = cpus->stuck_ns;
}

static void count_queued(struct cpus *cpus, int number, int by)
{
	settle(cpus, number);
	if (number >= 0)
		cpus->accounts[number].queued += by;
}

/* A queued thread's migration leaves one queue and joins another. */
static void move_between_queues(struct cpus *cpus, const struct step *step)
{
	bool *is_queued = &cpus->is_queued[step->to.utid];

	if (*is_queued)
		count_queued(cpus, step->from.cpu, -1);
	if (step->to.state != STATE_MOVED)
		*is_queued = state_is_queued(step->to.state);
	if (*is_queued)
		count_queued(cpus, step->to.cpu, 1);
}

static void take_step(struct cpus *cpus, const struct step *step)
{
	const struct focus *focus = cpus->occupancy.focus;
	const struct change *to = &step->to;

	if (step->from.state == STATE_RUNNING) {
		cpu_totals_take(cpus->totals, step,
				focus_wall_overlap(focus, step->from.ts, to->ts),
				focus->threads[to->utid].selected);
		settle(cpus, step->from.cpu);
	}
	settle(cpus, cpus->occupancy.queue_cpus[to->utid]);
	settle(cpus, to->cpu);
	move_between_queues(cpus, step);
	occupancy_take(&cpus->occupancy, step);
	if (to->state == STATE_RUNNING)
		cpus->accounts[to->cpu].switches += !(to->flags & CHANGE_CUT);
	else if (to->state == STATE_MOVED && to->cpu >= 0)
		cpus->accounts[to->cpu].migrations += focus->threads[to->utid].selected;
	else if (to->state == STATE_CPU_KNOWN || to->state == STATE_CPU_UNKNOWN)
		cpus->accounts[to->cpu].was_online = true;
}

FLATTEN static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct cpus *cpus = state;

	EACH_STEP(step, steps, count) {
		int64_t ts = MIN(step->to.ts, cpus->occupancy.focus->wall_end_ts);

		if (ts > cpus->now)
			pass_time(cpus, ts);
		take_step(cpus, step);
	}
}

static int write_cpus(struct cpus *cpus, struct store *store, struct error *err)
{
	const struct focus *focus = cpus->occupancy.focus;
	AUTO(rows)
	struct rows *rows = rows_new(
		store, "cpu_summary",
		"recording_id, cpu, scope_ns, outside_ns, idle_ns, unknown_ns, "
		"offline_ns, idle_while_queued_ns, switches, migrations, queued_ns, max_queued");

	for (int cpu = 0; cpu < (int)focus->cpu_limit; cpu++) {
		const struct cpu_account *account = &cpus->accounts[cpu];

		settle(cpus, cpu);
		if (!account->was_online && !cpus->occupancy.cpus[cpu].is_usable)
			continue;
		rows_integer(rows, focus->recording_id);
		rows_integer(rows, cpu);
		rows_integer(rows, cpus->totals[cpu].scope_ns);
		rows_integer(rows, cpus->totals[cpu].outside_ns);
		for (int use = USE_IDLE; use < CPU_USES; use++)
			rows_integer(rows, account->vacant_ns[use]);
		rows_integer(rows, account->idle_while_queued_ns);
		rows_integer(rows, account->switches);
		rows_integer(rows, account->migrations);
		rows_integer(rows, account->queued_ns);
		rows_integer(rows, account->max_queued);
	}
	return rows_finish(rows, err);
}

static int write_queues(const struct cpus *cpus, struct store *store, struct error *err)
{
	const struct focus *focus = cpus->occupancy.focus;
	AUTO(rows) struct rows *holders = rows_new(store, "cpu_holder", "utid, held_ns");
	AUTO(rows)
	struct rows *totals =
		rows_new(store, "queue_summary",
			 "recording_id, behind_outside_ns, beside_idle_ns, beside_barred_ns");

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		if (!cpus->held_ns[utid])
			continue;
		rows_integer(holders, utid);
		rows_integer(holders, cpus->held_ns[utid]);
	}
	rows_integer(totals, focus->recording_id);
	rows_integer(totals, cpus->behind_outside_ns);
	rows_integer(totals, cpus->beside_idle_ns);
	rows_integer(totals, cpus->beside_barred_ns);

	int rc = rows_finish(holders, err);

	return rc < 0 ? rc : rows_finish(totals, err);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	pass_time(state, focus->wall_end_ts);

	int rc = write_cpus(state, store, err);

	return rc < 0 ? rc : write_queues(state, store, err);
}

static void cleanup(void *state)
{
	struct cpus *cpus = state;

	occupancy_cleanup(&cpus->occupancy);
	free(cpus->accounts);
	free(cpus->totals);
	free(cpus->held_ns);
	free(cpus->is_queued);
}

const struct derivation cpus_derivation = {
	.name = "cpus",
	.version = 1,
	.size = sizeof(struct cpus),
	.begin = begin,
	.steps = take_steps,
	.step_cost = 15,
	.finish = finish,
	.cleanup = cleanup,
};
