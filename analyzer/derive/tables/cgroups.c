/* Adds up each cgroup's time, and splits its time in the queues between quotas and other threads.
 */
#include "analyzer/derive/tables/tables.h"
#include "analyzer/derive/throttling.h"
#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"
#include "common/base/embedded.h"
#include "common/base/idmap.h"

struct totals {
	int64_t threads, running_ns, runnable_ns, held_by_quota_ns, contended_ns;
};

struct delay {
	uint32_t cgroup, culprit;
	bool is_quota;
	int64_t held_ns;
};

struct waiters {
	uint32_t cgroup;
	int32_t count;
};

struct queue {
	int64_t since_ts;
	uint32_t holder; /* the thread that is running, or 0 */
	ARRAY(struct waiters) waiters;
};

struct counted_thread {
	int64_t since_ts;
	uint32_t cgroup, last_active_in;
	int16_t cpu;
	uint8_t state;
};

struct tally {
	const struct focus *focus;
	struct throttling throttling;
	struct totals *totals;		/* by the map's number */
	struct queue *queues;		/* by CPU + 1, so that CHANGE_NO_CPU has one */
	struct counted_thread *threads; /* by utid */
	struct idmap delay_numbers, visits;
	ARRAY(struct delay) delays;
};

static void add_delay(struct tally *tally, struct delay delay)
{
	uint64_t key = (uint64_t)delay.cgroup << 32 | (uint64_t)delay.culprit << 1 | delay.is_quota;
	uint32_t number = idmap_get(&tally->delay_numbers, key);
	struct totals *totals = &tally->totals[delay.cgroup];

	*(delay.is_quota ? &totals->held_by_quota_ns : &totals->contended_ns) += delay.held_ns;
	if (number) {
		tally->delays.items[number - 1].held_ns += delay.held_ns;
	} else if (delay.held_ns) {
		*ARRAY_PUSH(tally->delays) = delay;
		idmap_put(&tally->delay_numbers, key, tally->delays.count);
	}
}

static void charge_waiters(struct tally *tally, const struct queue *queue, struct waiters waiters,
			   int64_t ts)
{
	const struct throttling *throttling = &tally->throttling;
	uint32_t limit = throttling->of_cgroups[waiters.cgroup];
	int64_t rest_ns = ts - queue->since_ts;

	tally->totals[waiters.cgroup].runnable_ns += rest_ns * waiters.count;
	for (const struct throttle *next = throttling_next(throttling, limit, queue->since_ts);
	     next && next->from_ts < ts; next = throttling_next(throttling, limit, next->to_ts)) {
		int64_t dur = MIN(next->to_ts, ts) - MAX(next->from_ts, queue->since_ts);
		uint32_t culprit = cgroup_map_number(
			&throttling->map, throttling->limits.items[next->limit].cgroup_id);

		add_delay(tally,
			  (struct delay){ waiters.cgroup, culprit, true, dur * waiters.count });
		rest_ns -= dur;
	}
	if (queue->holder)
		add_delay(tally,
			  (struct delay){ waiters.cgroup, tally->threads[queue->holder].cgroup,
					  false, rest_ns * waiters.count });
}

/* Counts the queue's time up to `ts`, before it changes. */
static struct queue *settle(struct tally *tally, int cpu, int64_t ts)
{
	struct queue *queue = &tally->queues[cpu + 1];

	if (ts > queue->since_ts)
		ARRAY_EACH(waiters, queue->waiters)
			charge_waiters(tally, queue, *waiters, ts);
	queue->since_ts = ts;
	return queue;
}

/* `by` is 1 or -1. */
static void count_waiter(struct queue *queue, uint32_t cgroup, int by)
{
	ARRAY_EACH(waiters, queue->waiters) {
		if (waiters->cgroup != cgroup)
			continue;
		if (!(waiters->count += by))
			*waiters = queue->waiters.items[--queue->waiters.count];
		return;
	}
	*ARRAY_PUSH(queue->waiters) = (struct waiters){ cgroup, by };
}

/* A thread counts once in each cgroup above it, however often it moves. */
static void count_visit(struct tally *tally, uint32_t utid, uint32_t cgroup)
{
	if (tally->threads[utid].last_active_in == cgroup)
		return;
	tally->threads[utid].last_active_in = cgroup;
	for (; cgroup && !idmap_get(&tally->visits, (uint64_t)utid << 32 | cgroup);
	     cgroup = tally->throttling.map.cgroups.items[cgroup].parent) {
		idmap_put(&tally->visits, (uint64_t)utid << 32 | cgroup, 1);
		tally->totals[cgroup].threads++;
	}
}

/* A thread may move itself, so a stretch on a CPU can span cgroups. */
static void count_running(struct tally *tally, uint32_t utid, int64_t ts, int64_t end_ts)
{
	const struct cgroup_map *map = &tally->throttling.map;

	while (ts < end_ts) {
		int64_t until_ts = MIN(cgroup_map_next_move(map, utid, ts), end_ts);
		uint32_t cgroup = cgroup_map_at(map, utid, ts);

		count_visit(tally, utid, cgroup);
		tally->totals[cgroup].running_ns += until_ts - ts;
		ts = until_ts;
	}
}

static void leave(struct tally *tally, uint32_t utid, int64_t ts)
{
	const struct counted_thread *thread = &tally->threads[utid];
	struct queue *queue = settle(tally, thread->cpu, ts);

	if (queue->holder == utid)
		queue->holder = 0;
	if (!tally->focus->threads[utid].selected)
		return;
	if (thread->state == STATE_RUNNING)
		count_running(tally, utid, thread->since_ts, ts);
	else
		count_waiter(queue, thread->cgroup, -1);
}

static void enter(struct tally *tally, uint32_t utid, int64_t ts)
{
	struct counted_thread *thread = &tally->threads[utid];
	struct queue *queue = settle(tally, thread->cpu, ts);

	thread->since_ts = ts;
	thread->cgroup = cgroup_map_at(&tally->throttling.map, utid, ts);
	if (thread->state == STATE_RUNNING) {
		queue->holder = utid;
	} else if (tally->focus->threads[utid].selected) {
		count_visit(tally, utid, thread->cgroup);
		count_waiter(queue, thread->cgroup, 1);
	}
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	struct tally *tally = state;

	EACH_STEP(step, steps, count) {
		const struct change *to = &step->to;
		struct counted_thread *thread = &tally->threads[to->utid];

		if (!to->utid || (to->state == STATE_MOVED && !state_is_queued(thread->state)))
			continue;
		if (state_is_active(thread->state))
			leave(tally, to->utid, to->ts);
		thread->cpu = to->cpu;
		thread->state = to->state == STATE_MOVED ? thread->state : to->state;
		if (state_is_active(thread->state))
			enter(tally, to->utid, to->ts);
	}
}

static int write_summaries(struct tally *tally, struct store *store, struct error *err)
{
	const struct cgroup_map *map = &tally->throttling.map;
	AUTO(rows)
	struct rows *rows = rows_new(
		store, "cgroup_summary",
		"cgroup_id, threads, running_ns, runnable_ns, held_by_quota_ns, contended_ns");

	for (size_t cgroup = map->cgroups.count; --cgroup;) {
		const struct totals *own = &tally->totals[cgroup];
		struct totals *parent = &tally->totals[map->cgroups.items[cgroup].parent];

		parent->running_ns += own->running_ns;
		parent->runnable_ns += own->runnable_ns;
		parent->held_by_quota_ns += own->held_by_quota_ns;
		parent->contended_ns += own->contended_ns;
		if (!own->threads)
			continue;
		rows_integer(rows, map->cgroups.items[cgroup].id);
		rows_integer(rows, own->threads);
		rows_integer(rows, own->running_ns);
		rows_integer(rows, own->runnable_ns);
		rows_integer(rows, own->held_by_quota_ns);
		rows_integer(rows, own->contended_ns);
	}
	return rows_finish(rows, err);
}

static int write_delays(const struct tally *tally, struct store *store, struct error *err)
{
	const struct mapped_cgroup *cgroups = tally->throttling.map.cgroups.items;
	AUTO(rows)
	struct rows *rows =
		rows_new(store, "cgroup_delay", "cgroup_id, cause, culprit_id, held_ns");

	ARRAY_EACH(delay, tally->delays) {
		if (!delay->cgroup)
			continue;
		rows_integer(rows, cgroups[delay->cgroup].id);
		rows_text(rows, delay->is_quota ? "quota" : "contention");
		rows_integer_if(rows, delay->culprit, cgroups[delay->culprit].id);
		rows_integer(rows, delay->held_ns);
	}
	return rows_finish(rows, err);
}

static int add_counters(struct store *store, const struct focus *focus, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				embedded_text("schema/queries/cgroup_counters.sql"), &query, err);

	if (rc < 0)
		return rc;
	/* The first reading is taken just before the recording starts. */
	query_bind_integer(query, ":from_ts",
			   focus->start_ts > focus->origin_ts ? focus->start_ts : 0);
	query_bind_integer(query, ":to_ts", focus->end_ts);
	return query_next(query, err);
}

static int finish(void *state, struct store *store, const struct focus *focus, struct error *err)
{
	struct tally *tally = state;
	int rc = throttling_find(&tally->throttling, store, focus, err);

	if (rc == 0)
		rc = cgroup_map_add_threads(&tally->throttling.map, store, err);
	if (rc < 0 || !tally->throttling.map.cgroups.count)
		return rc;
	tally->focus = focus;
	tally->totals = mem_new(tally->throttling.map.cgroups.count, sizeof(*tally->totals));
	tally->queues = mem_new(focus->cpu_limit + 1, sizeof(*tally->queues));
	tally->threads = mem_new(focus->utid_limit, sizeof(*tally->threads));
	rc = walk_all(store, focus_window(focus), take_steps, tally, err);
	if (rc == 0)
		rc = write_summaries(tally, store, err);
	if (rc == 0)
		rc = write_delays(tally, store, err);
	return rc < 0 ? rc : add_counters(store, focus, err);
}

static void cleanup(void *state)
{
	struct tally *tally = state;

	for (size_t i = 0; tally->queues && i <= tally->focus->cpu_limit; i++)
		free(tally->queues[i].waiters.items);
	throttling_cleanup(&tally->throttling);
	free(tally->totals);
	free(tally->queues);
	free(tally->threads);
	idmap_cleanup(&tally->delay_numbers);
	idmap_cleanup(&tally->visits);
	free(tally->delays.items);
}

const struct derivation cgroups_derivation = {
	.name = "cgroups",
	.is_large = true, /* not in its rows, but it takes walks of its own */
	.size = sizeof(struct tally),
	.finish = finish,
	.cleanup = cleanup,
};
