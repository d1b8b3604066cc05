/* Adds up who waited for whom, and who worked alone. */
#include "analyzer/derive/tables/tables.h"
#include "analyzer/store/rows.h"
#include "common/base/array.h"
#include "common/base/idmap.h"

/* Bounds the memory where each of many threads wakes each other. */
#define MAX_WAKER_EDGES 250000
/* A break shorter than the wall time over this does not end a thread's stretch alone. */
#define BREAK_PARTS 100

/* An edge of the graph of waits: one row of wait_summary. */
struct edge {
	uint32_t utid, other;
	int16_t site;
	uint8_t source;
	int64_t count, total_ns, max_ns, spare_core_ns, stall_ns;
	double squares;
};

struct waiter {
	uint32_t last_edge;    /* an index, plus 1 */
	int64_t spare_core_ns; /* the running total when its stretch began */
	int64_t alone_ns, stretch_ts, stretch_end_ts, longest_ts, longest_ns;
};

struct waits {
	const struct focus *focus;
	struct waiter *waiters; /* by utid - first_utid */
	struct lone_process {
		int32_t active;
		int64_t alone_ns;
	} * processes;
	ARRAY(struct edge) edges;
	struct idmap edge_numbers;

	int64_t now, break_ns;
	int32_t usable, active, running, active_processes;
	/* The exclusive or of the active ids. When only one is active, this is its id. */
	uint32_t utids, upids;
	int64_t spare_core_ns, stall_ns;
};

static int begin(void *state, struct store *store UNUSED, const struct focus *focus,
		 struct error *err UNUSED)
{
	struct waits *waits = state;

	waits->focus = focus;
	waits->now = focus->wall_start_ts;
	waits->break_ns = focus_wall_ns(focus) / BREAK_PARTS;
	waits->usable = (int32_t)MAX(cpulist_count(&focus->usable_cpus), 1);
	waits->waiters =
		mem_new_apart(focus->utid_limit - focus->first_utid, sizeof(*waits->waiters));
	waits->processes = mem_new_apart(focus->upid_limit, sizeof(*waits->processes));
	return 0;
}

static inline void pass_time(struct waits *waits, int64_t ts)
{
	int64_t dur = ts - waits->now;

	waits->spare_core_ns += dur * MAX(waits->usable - waits->active, 0);
	if (!waits->active)
		waits->stall_ns += dur;
	if (waits->active_processes == 1)
		waits->processes[waits->upids].alone_ns += dur;
	if (waits->active == 1 && waits->running) {
		struct waiter *lone = &waits->waiters[waits->utids - waits->focus->first_utid];

		if (!lone->alone_ns || waits->now - lone->stretch_end_ts > waits->break_ns)
			lone->stretch_ts = waits->now;
		lone->alone_ns += dur;
		lone->stretch_end_ts = ts;
		if (ts - lone->stretch_ts > lone->longest_ns) {
			lone->longest_ts = lone->stretch_ts;
			lone->longest_ns = ts - lone->stretch_ts;
		}
	}
	waits->now = ts;
}

static bool edge_is(const struct edge *edge, const struct edge *key)
{
	return edge->utid == key->utid && edge->other == key->other && edge->site == key->site &&
	       edge->source == key->source;
}

static uint32_t find_edge(struct waits *waits, struct edge key)
{
	uint64_t hash = ((uint64_t)key.utid << 32 | key.other) +
			(key.site * 8ULL + key.source) * 0x9e3779b97f4a7c15ULL;
	uint32_t number;

	for (; (number = idmap_get(&waits->edge_numbers, hash)); hash++)
		if (edge_is(&waits->edges.items[number - 1], &key))
			return number;
	if (key.other && waits->edges.count >= MAX_WAKER_EDGES)
		return 0;
	*ARRAY_PUSH(waits->edges) = key;
	idmap_put(&waits->edge_numbers, hash, waits->edges.count);
	return waits->edges.count;
}

static inline struct edge *add_wait(struct waits *waits, struct waiter *waiter,
				    const struct step *step)
{
	const struct change *from = &step->from;
	struct edge key = { .utid = from->utid,
			    .other = from->other,
			    .site = MAX(from->detail, 0),
			    .source = from->source };
	int64_t dur = step_duration(step);

	if (!waiter->last_edge || !edge_is(&waits->edges.items[waiter->last_edge - 1], &key)) {
		waiter->last_edge = find_edge(waits, key);
		key.other = 0;
		if (unlikely(!waiter->last_edge))
			waiter->last_edge = find_edge(waits, key);
	}

	struct edge *edge = &waits->edges.items[waiter->last_edge - 1];

	edge->count++;
	edge->total_ns += dur;
	edge->max_ns = MAX(edge->max_ns, dur);
	edge->squares += (double)dur * (double)dur;
	edge->spare_core_ns += waits->spare_core_ns - waiter->spare_core_ns;
	return edge;
}

static inline void count_active(struct waits *waits, const struct step *step, struct edge *edge)
{
	int by = state_is_active(step->to.state) - state_is_active(step->from.state);
	uint32_t upid = waits->focus->threads[step->to.utid].upid;

	waits->running += step_change_in(step, STATE_RUNNING);
	if (!by)
		return;
	if (edge)
		edge->stall_ns += waits->stall_ns;
	waits->stall_ns = 0;
	waits->active += by;
	waits->utids ^= step->to.utid;
	waits->processes[upid].active += by;
	if (waits->processes[upid].active == (by > 0)) {
		waits->active_processes += by;
		waits->upids ^= upid;
	}
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct waits *waits = state;
	const struct focus *focus = waits->focus;

	EACH_STEP(step, steps, count) {
		int64_t ts = MIN(step->to.ts, focus->wall_end_ts);

		if (unlikely(!step->to.utid || step->to.state == STATE_MOVED))
			continue;
		if (ts > waits->now)
			pass_time(waits, ts);

		struct waiter *waiter = &waits->waiters[step->to.utid - focus->first_utid];
		struct edge *edge =
			state_is_blocked(step->from.state) ? add_wait(waits, waiter, step) : NULL;

		waiter->spare_core_ns = waits->spare_core_ns;
		if (focus->threads[step->to.utid].selected)
			count_active(waits, step, edge);
	}
}

static int write_edges(const struct waits *waits, struct store *store, struct error *err)
{
	AUTO(rows)
	struct rows *rows = rows_new(store, "wait_summary",
				     "utid, waker_utid, sender_utid, wake_source, site_id, count, "
				     "total_ns, max_ns, squares, spare_ns, stall_ns");

	ARRAY_EACH(edge, waits->edges) {
		rows_integer(rows, edge->utid);
		rows_id(rows, edge->source == WAKE_TASK ? edge->other : 0);
		rows_id(rows, edge->source == WAKE_NETWORK ? edge->other : 0);
		rows_text(rows, wake_source_name(edge->source));
		rows_id(rows, edge->site);
		rows_integer(rows, edge->count);
		rows_integer(rows, edge->total_ns);
		rows_integer(rows, edge->max_ns);
		rows_real(rows, edge->squares);
		rows_integer(rows, edge->spare_core_ns / waits->usable);
		rows_integer(rows, edge->stall_ns);
	}
	return rows_finish(rows, err);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	const struct waits *waits = state;
	AUTO(rows)
	struct rows *threads =
		rows_new(store, "thread_alone", "utid, alone_ns, longest_ts, longest_ns");
	AUTO(rows) struct rows *processes = rows_new(store, "process_alone", "upid, alone_ns");

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		const struct waiter *waiter = &waits->waiters[utid - focus->first_utid];

		if (!waiter->alone_ns)
			continue;
		rows_integer(threads, utid);
		rows_integer(threads, waiter->alone_ns);
		rows_integer(threads, waiter->longest_ts);
		rows_integer(threads, waiter->longest_ns);
	}
	for (uint32_t upid = 1; upid < focus->upid_limit; upid++) {
		if (!waits->processes[upid].alone_ns)
			continue;
		rows_integer(processes, upid);
		rows_integer(processes, waits->processes[upid].alone_ns);
	}

	int rc = rows_finish(threads, err);

	if (rc == 0)
		rc = rows_finish(processes, err);
	return rc < 0 ? rc : write_edges(waits, store, err);
}

static void cleanup(void *state)
{
	struct waits *waits = state;

	free(waits->waiters);
	free(waits->processes);
	free(waits->edges.items);
	idmap_cleanup(&waits->edge_numbers);
}

const struct derivation waits_derivation = {
	.name = "waits",
	.size = sizeof(struct waits),
	.begin = begin,
	.steps = take_steps,
	.step_cost = 7,
	.finish = finish,
	.cleanup = cleanup,
};
