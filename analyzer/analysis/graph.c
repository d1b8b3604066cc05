#include "analyzer/analysis/graph.h"

#include "analyzer/timeline/walk.h"

struct progress {
	int64_t work_ns;    /* since its last operation */
	int64_t running_ts; /* from when that is still to be counted; -1 off a CPU */
	uint32_t creator;
	ARRAY(int64_t) joins; /* tokens of its children's ends, still to be waited for */
};

struct builder {
	const struct focus *focus;
	struct graph *graph;
	struct progress *threads;
};

static void count_work(struct progress *thread, int64_t ts)
{
	if (thread->running_ts < 0)
		return;
	thread->work_ns += ts - thread->running_ts;
	thread->running_ts = ts;
}

static void add(struct builder *builder, uint32_t utid, int64_t ts, enum operation_kind kind,
		int64_t value)
{
	struct progress *thread = &builder->threads[utid];

	count_work(thread, ts);
	*ARRAY_PUSH(builder->graph->threads[utid].operations) =
		(struct operation){ thread->work_ns, value, kind };
	thread->work_ns = 0;
}

static bool is_alive(const struct builder *builder, uint32_t utid)
{
	const struct graph_thread *thread = &builder->graph->threads[utid];

	return thread->operations.count &&
	       thread->operations.items[thread->operations.count - 1].kind != OPERATION_END;
}

/*
 * Joining a child that has already ended leaves no wake-up, yet in a replay the child may be the
 * later. So its creator is taken to have joined it before it next forks, or ends.
 */
static void join_children(struct builder *builder, uint32_t utid, int64_t ts)
{
	ARRAY_EACH(token, builder->threads[utid].joins)
		add(builder, utid, ts, OPERATION_WAIT, *token);
	builder->threads[utid].joins.count = 0;
}

static void end_thread(struct builder *builder, const struct change *end, int64_t ts)
{
	uint32_t creator = builder->threads[end->utid].creator;

	join_children(builder, end->utid, ts);
	if (!(end->flags & CHANGE_CUT) && is_alive(builder, creator)) {
		*ARRAY_PUSH(builder->threads[creator].joins) = builder->graph->tokens;
		add(builder, end->utid, ts, OPERATION_SIGNAL, builder->graph->tokens++);
	}
	add(builder, end->utid, ts, OPERATION_END, 0);
}

static bool add_wake(struct builder *builder, const struct change *woken, int64_t ts)
{
	if (!(woken->flags & CHANGE_WOKEN) || woken->other == woken->utid ||
	    !is_alive(builder, woken->other))
		return false;
	if (woken->flags & CHANGE_BIRTH) {
		join_children(builder, woken->other, ts);
		builder->threads[woken->utid].creator = woken->other;
	}
	add(builder, woken->other, ts, OPERATION_SIGNAL, builder->graph->tokens);
	add(builder, woken->utid, ts, OPERATION_WAIT, builder->graph->tokens++);
	return true;
}

static void take_step(struct builder *builder, const struct step *step)
{
	const struct focus *focus = builder->focus;
	const struct change *from = &step->from, *to = &step->to;
	struct progress *thread = &builder->threads[to->utid];
	int64_t ts = MAX(MIN(to->ts, focus->wall_end_ts), focus->wall_start_ts);
	bool was_waiting = !state_is_active(from->state);

	if (from->state == STATE_NONE)
		thread->running_ts = -1;
	count_work(thread, ts);
	thread->running_ts = to->state == STATE_RUNNING ? ts : -1;
	/* A wait that nothing ended bounds nothing, unless it is what the wall time ends in. */
	if (was_waiting &&
	    !(to->state == STATE_NONE && (to->flags & CHANGE_CUT) && from->source <= WAKE_TASK) &&
	    !add_wake(builder, to, ts))
		add(builder, to->utid, ts, OPERATION_DELAY,
		    focus_wall_overlap(focus,
				       from->state == STATE_NONE ? focus->wall_start_ts : from->ts,
				       to->ts));
	if (to->state == STATE_NONE)
		end_thread(builder, to, ts);
}

int graph_build(struct graph *graph, struct store *store, const struct focus *focus,
		struct error *err)
{
	AUTO(mem) struct progress *threads = mem_new(focus->utid_limit, sizeof(*threads));
	struct builder builder = { focus, graph, threads };
	AUTO(walk) struct walk *walk = NULL;
	const struct step *steps;
	int rc = walk_open(store, focus_window(focus), &walk, err);

	graph->utid_limit = focus->utid_limit;
	graph->threads = mem_new(focus->utid_limit, sizeof(*graph->threads));
	while (walk && (rc = walk_next(walk, &steps, err)) > 0)
		EACH_STEP(step, steps, rc)
			if (focus->threads[step->to.utid].selected && step->to.state != STATE_MOVED)
				take_step(&builder, step);
	for (uint32_t utid = 0; utid < focus->utid_limit; utid++)
		free(threads[utid].joins.items);
	return rc;
}

void graph_cleanup(struct graph *graph)
{
	for (uint32_t utid = 0; utid < graph->utid_limit; utid++)
		free(graph->threads[utid].operations.items);
	free(graph->threads);
}
