/* Sums up what interrupts, reclaim and the hypervisor took, by CPU and by thread. */
#include <math.h>

#include "analyzer/derive/steal.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/timeline/thefts.h"
#include "common/base/idmap.h"

/* One thief's takings from one CPU or one thread. */
struct takings {
	uint32_t victim, thief;
	int64_t count, total_ns, scope_ns, max_ns;
};

struct takings_table {
	ARRAY(struct takings) list;
	struct idmap numbers;
};

struct thread_account {
	int64_t running_ns, hardirq_ns, softirq_ns, reclaim_ns;
	double steal_ns;
};

struct stolen {
	const struct focus *focus;
	struct steal steal;
	thief_list thieves;
	struct thread_account *threads;
	double *scope_steal_ns; /* by CPU */
	struct takings_table by_cpu, by_thread;
};

static int begin(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct stolen *stolen = state;
	int rc = steal_read(&stolen->steal, store, focus, err);

	stolen->focus = focus;
	stolen->threads = mem_new_apart(focus->utid_limit, sizeof(*stolen->threads));
	stolen->scope_steal_ns = mem_new_apart(focus->cpu_limit, sizeof(*stolen->scope_steal_ns));
	return rc < 0 ? rc : thief_list_read(&stolen->thieves, store, focus->recording_id, err);
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct stolen *stolen = state;
	const struct focus *focus = stolen->focus;

	EACH_STEP(step, steps, count) {
		const struct change *from = &step->from;

		if (from->state != STATE_RUNNING || !focus->threads[from->utid].selected)
			continue;
		stolen->threads[from->utid].running_ns += step_duration(step);
		if (!stolen->steal.total_ns || !focus_wall_overlap(focus, from->ts, step->to.ts))
			continue;

		double steal_ns =
			steal_within(&stolen->steal, from->cpu, MAX(from->ts, focus->wall_start_ts),
				     MIN(step->to.ts, focus->wall_end_ts));

		stolen->threads[from->utid].steal_ns += steal_ns;
		stolen->scope_steal_ns[from->cpu] += steal_ns;
	}
}

static struct takings *add(struct takings_table *table, uint32_t victim, uint32_t thief,
			   int64_t dur)
{
	uint64_t key = (uint64_t)thief << 32 | victim;
	uint32_t number = idmap_get(&table->numbers, key);

	if (!number) {
		*ARRAY_PUSH(table->list) = (struct takings){ .victim = victim, .thief = thief };
		idmap_put(&table->numbers, key, number = table->list.count);
	}

	struct takings *takings = &table->list.items[number - 1];

	takings->count++;
	takings->total_ns += dur;
	takings->max_ns = MAX(takings->max_ns, dur);
	return takings;
}

static void take_theft(void *state, const struct theft *theft)
{
	struct stolen *stolen = state;
	int64_t dur = focus_wall_overlap(stolen->focus, theft->end_ts - theft->dur, theft->end_ts);

	if (!dur || theft->thief >= stolen->thieves.count)
		return;

	struct takings *on_cpu = add(&stolen->by_cpu, theft->cpu, theft->thief, dur);
	struct thread_account *thread = &stolen->threads[theft->utid];
	enum thief_kind kind = stolen->thieves.items[theft->thief].kind;

	if (!stolen->focus->threads[theft->utid].selected)
		return;
	on_cpu->scope_ns += dur;
	add(&stolen->by_thread, theft->utid, theft->thief, dur);
	if (kind == THIEF_HARDIRQ || kind == THIEF_VECTOR)
		thread->hardirq_ns += dur;
	else if (kind == THIEF_SOFTIRQ || kind == THIEF_LOOPBACK)
		thread->softirq_ns += dur;
	else
		thread->reclaim_ns += dur;
}

/* `thief` is NULL for steal. */
static void add_thief(struct rows *rows, const struct thief *thief, const struct takings *takings)
{
	rows_integer(rows, takings->victim);
	rows_text(rows, thief_kind_name(thief ? thief->kind : THIEF_STEAL));
	rows_text(rows, thief ? thief->name : "hypervisor");
	rows_integer_if(rows, thief, takings->count);
	rows_integer(rows, takings->total_ns);
}

static void add_cpu_row(struct rows *rows, const struct focus *focus, const struct thief *thief,
			const struct takings *takings)
{
	rows_integer(rows, focus->recording_id);
	add_thief(rows, thief, takings);
	rows_integer(rows, takings->scope_ns);
	rows_integer_if(rows, thief, takings->max_ns);
}

static int write_cpus(const struct stolen *stolen, struct store *store, struct error *err)
{
	const struct focus *focus = stolen->focus;
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "thief_summary",
			 "recording_id, cpu, kind, name, count, total_ns, scope_ns, max_ns");

	ARRAY_EACH(takings, stolen->by_cpu.list)
		add_cpu_row(rows, focus, &stolen->thieves.items[takings->thief], takings);
	for (uint32_t cpu = 0; cpu < focus->cpu_limit; cpu++) {
		struct takings steal = {
			.victim = cpu,
			.total_ns = llround(steal_within(&stolen->steal, cpu, focus->wall_start_ts,
							 focus->wall_end_ts)),
			.scope_ns = llround(stolen->scope_steal_ns[cpu]),
		};

		if (steal.total_ns)
			add_cpu_row(rows, focus, NULL, &steal);
	}
	return rows_finish(rows, err);
}

static int write_threads(const struct stolen *stolen, struct store *store, struct error *err)
{
	const struct focus *focus = stolen->focus;
	AUTO(rows)
	struct rows *each = rows_new(store, "thread_thief", "utid, kind, name, count, total_ns");
	AUTO(rows)
	struct rows *sums = rows_new(store, "thread_stolen",
				     "utid, own_ns, hardirq_ns, softirq_ns, steal_ns, reclaim_ns");

	ARRAY_EACH(takings, stolen->by_thread.list)
		add_thief(each, &stolen->thieves.items[takings->thief], takings);
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		const struct thread_account *thread = &stolen->threads[utid];
		int64_t irq_ns = thread->hardirq_ns + thread->softirq_ns;
		int64_t left_ns = MAX(thread->running_ns - irq_ns, 0);
		int64_t steal_ns = MIN(llround(thread->steal_ns), left_ns);

		if (!irq_ns && !steal_ns && !thread->reclaim_ns)
			continue;
		if (steal_ns)
			add_thief(each, NULL,
				  &(struct takings){ .victim = utid, .total_ns = steal_ns });
		rows_integer(sums, utid);
		rows_integer(sums, left_ns - steal_ns);
		rows_integer(sums, thread->hardirq_ns);
		rows_integer(sums, thread->softirq_ns);
		rows_integer(sums, steal_ns);
		rows_integer(sums, thread->reclaim_ns);
	}

	int rc = rows_finish(each, err);

	return rc < 0 ? rc : rows_finish(sums, err);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	int rc = thefts_read(store, focus_window(focus), THEFTS_OF_TIME, take_theft, state, err);

	if (rc == 0)
		rc = write_cpus(state, store, err);
	return rc < 0 ? rc : write_threads(state, store, err);
}

static void cleanup(void *state)
{
	struct stolen *stolen = state;

	steal_cleanup(&stolen->steal);
	thief_list_cleanup(&stolen->thieves);
	free(stolen->threads);
	free(stolen->scope_steal_ns);
	free(stolen->by_cpu.list.items);
	idmap_cleanup(&stolen->by_cpu.numbers);
	free(stolen->by_thread.list.items);
	idmap_cleanup(&stolen->by_thread.numbers);
}

const struct derivation stolen_derivation = {
	.name = "stolen",
	.size = sizeof(struct stolen),
	.begin = begin,
	.steps = take_steps,
	.step_cost = 2,
	.finish = finish,
	.cleanup = cleanup,
};
