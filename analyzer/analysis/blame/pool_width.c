#include "analyzer/analysis/blame/pool_width.h"

/* Threads come and go if this many have ended for each that is alive at once. */
#define TURNOVER 4

struct edge {
	int64_t ts;
	uint32_t role;
	int8_t change;
	bool tells_creator;
};

static int by_role_and_time(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return COMPARE(a->role, b->role) ?: COMPARE(a->ts, b->ts) ?: COMPARE(a->change, b->change);
}

/* Yields the edge after the pool's last. `alive_ns` is zeroed, and has room for each count. */
static const struct edge *measure(const struct survey *survey, struct pool *pool,
				  const struct edge *edge, int64_t *alive_ns)
{
	const struct edge *end = edge + 2 * (size_t)pool->threads;
	uint32_t ends = 0, told = 0, width;
	int64_t alive = 0, reached_ns = 0;

	for (; edge + 1 < end; edge++) {
		alive += edge->change;
		pool->peak = MAX(pool->peak, alive);
		alive_ns[MAX(alive, 0)] += edge[1].ts - edge->ts;
		ends += edge->change < 0 && edge->ts < survey->focus->wall_end_ts;
		told += edge->tells_creator;
	}
	/* One that is ending may overlap its successor for a moment. */
	for (width = pool->peak; width > 1; width--)
		if ((reached_ns += alive_ns[width]) * FULL_PARTS >= focus_wall_ns(survey->focus))
			break;
	memset(alive_ns, 0, (pool->peak + 1) * sizeof(*alive_ns));
	if (ends < MAX(REPEATED_WAKES, TURNOVER * width))
		return end;
	pool->width = MAX(width, 1);
	/* A creator that keeps to a limit has to hear of their ends. */
	pool->is_unlimited = told < REPEATED_WAKES;
	return end;
}

void pool_width_find(const struct survey *survey, struct pool *pools)
{
	const struct focus *focus = survey->focus;
	AUTO(array) ARRAY(struct edge) edges = { 0 };
	AUTO(mem) int64_t *alive_ns = mem_new(focus->utid_limit + 1, sizeof(*alive_ns));

	for (uint32_t utid = 0; utid < focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		if (!thread->role)
			continue;
		*ARRAY_PUSH(edges) = (struct edge){ MIN(thread->start_ts, focus->wall_end_ts),
						    thread->role, 1, thread->creator_wakes > 0 };
		*ARRAY_PUSH(edges) = (struct edge){ MIN(thread->end_ts, focus->wall_end_ts),
						    thread->role, -1, false };
	}
	ARRAY_SORT(edges, by_role_and_time);
	for (const struct edge *edge = edges.items; edge && edge < edges.items + edges.count;)
		edge = measure(survey, &pools[edge->role], edge, alive_ns);
}

void pool_width_add_idle(const struct pool *pool, const struct period_frame *frame,
			 struct period *period)
{
	int64_t missing_ns = pool->width * frame->length_ns;

	if (!pool->width || frame_is_filled(frame))
		return;
	for (unsigned kind = 0; kind < KIND_COUNT; kind++)
		missing_ns -= period->time[kind];
	period->time[KIND_IDLE] += pool->is_unlimited ? frame->idle_core_ns : MAX(missing_ns, 0);
}
