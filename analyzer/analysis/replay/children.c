#include "analyzer/analysis/replay/builder.h"

/*
 * Joining a child that has already ended leaves no wake-up, yet in a replay the child may be the
 * later. So its creator is taken to have joined it when it next waits for a child, forks, or ends.
 * One that was busy with its input as the child ended is a dispatcher, whose forks need no join.
 */
static void add_joins(struct builder *builder, uint32_t utid, utid_list *children)
{
	ARRAY_EACH(child, *children)
		add(builder, utid, OPERATION_JOIN, 0)->utid = *child;
	children->count = 0;
}

static void join_children(struct builder *builder, uint32_t utid)
{
	add_joins(builder, utid, &builder->threads[utid].joins);
	add_joins(builder, utid, &builder->threads[utid].late_joins);
}

/* What it does from here to its next fork came after a slot was free, and must not overlap the
 * wait. */
static void await_vacancy(struct builder *builder, uint32_t utid)
{
	add(builder, utid, OPERATION_VACANCY, 0)->number =
		builder->survey->threads[builder->threads[utid].next_child].slots;
}

/* A shell hears of every child's end, also while it waits for a sleep that it ran later. */
static bool ends_during_sleep(const struct builder *builder, uint32_t child)
{
	uint32_t creator = builder->survey->threads[child].creator,
		 last = builder->threads[creator].last_child;

	return last != child && builder->survey->threads[last].is_sleeper &&
	       builder->threads[last].is_alive &&
	       builder->survey->threads[child].launch == LAUNCH_PLAIN;
}

bool children_take_wake(struct builder *builder, uint32_t utid, uint32_t waker, int64_t from_ts)
{
	const struct thread_facts *facts = builder->survey->threads;
	const struct builder_thread *thread = &builder->threads[utid];
	bool lacks_slot = facts[thread->next_child].launch == LAUNCH_SLOT;
	bool has_ended = survey_tells_of_end(builder->survey, utid, waker, builder->now);

	/*
	 * It sleeps for want of a slot, which the SLOT before its next fork stands for. Any job's
	 * end would do, and what a job writes to its pipe meanwhile holds nothing up.
	 */
	if (lacks_slot && has_ended) {
		if (facts[waker].launch != LAUNCH_PLAIN)
			await_vacancy(builder, utid);
		return true;
	}
	if (lacks_slot && !thread->is_blocked &&
	    (facts[waker].is_reaper || survey_has_slot_of(builder->survey, waker, utid)))
		return true;
	/* Its vfork() would keep it from the jobs that can pass this one. */
	if (!has_ended && thread->is_blocked && builder->graph->threads[waker].is_deferred) {
		add_delay(builder, utid, WAKE_TASK, from_ts);
		return true;
	}
	if (!has_ended)
		return false;
	join_children(builder, utid);
	if (!facts[waker].was_killed && facts[waker].creator == utid &&
	    ends_during_sleep(builder, waker)) {
		if (facts[thread->last_child].sets_pace)
			return true;
		add_dependency(builder, utid, waker, WAIT_GUESSED);
		builder->graph->has_guesses = true;
	} else if (!facts[waker].was_killed) {
		add_dependency(builder, utid, waker, WAIT_PLAIN);
	} else {
		add_delay(builder, utid, WAKE_UNKNOWN,
			  MAX(from_ts, facts[waker].ender ? facts[facts[waker].ender].end_ts : 0));
	}
	return true;
}

/* A runner passes over a job whose inputs are not ready. A sleep holds back all that follows. */
static void await_inputs(struct builder *builder, uint32_t utid, uint32_t child)
{
	const struct thread_facts *facts = builder->survey->threads;
	bool *is_deferred = &builder->graph->threads[child].is_deferred;

	ARRAY_EACH(input, facts[child].inputs) {
		bool defers = facts[child].is_pool_job ||
			      (facts[child].launch == LAUNCH_SLOT && !facts[*input].is_sleeper);

		add(builder, defers ? child : utid, OPERATION_JOIN, 0)->utid = *input;
		*is_deferred |= defers;
	}
	if (*is_deferred)
		add(builder, child, OPERATION_OWN_SLOT, 0)->number = facts[child].slots;
}

/* It starts the ready jobs that follow it too, and each takes a slot for itself. */
static void add_pool_job(struct builder *builder, uint32_t utid, uint32_t child)
{
	const struct thread_facts *facts = builder->survey->threads;
	struct graph *graph = builder->graph;

	graph->has_slots = graph->has_one_slot = true;
	graph->most_slots = MAX(graph->most_slots, facts[child].slots);
	for (uint32_t at = child; at && !graph->threads[at].takes_slot;
	     at = facts[at].next_ready_job) {
		graph->threads[at].takes_slot = graph->threads[at].is_deferred = true;
		add(builder, utid, OPERATION_FORK, 0)->utid = at;
	}
}

static void add_fork(struct builder *builder, uint32_t utid, uint32_t child)
{
	const struct thread_facts *facts = &builder->survey->threads[child];

	if (facts->launch != LAUNCH_SLOT && !facts->is_reaper)
		add_joins(builder, utid, &builder->threads[utid].joins);
	if (facts->is_pool_job)
		add_pool_job(builder, utid, child);
	await_inputs(builder, utid, child);
	if (facts->launch != LAUNCH_PLAIN) {
		struct operation *slot = add(builder, utid, OPERATION_SLOT, 0);

		slot->utid = child;
		slot->number = facts->slots;
		builder->graph->has_slots = builder->graph->threads[child].takes_slot = true;
		if (facts->launch == LAUNCH_SLOT)
			builder->graph->most_slots = MAX(builder->graph->most_slots, facts->slots);
		builder->graph->sleeps_for_slots |=
			facts->launch == LAUNCH_SLOT && !builder->threads[utid].wait.whole &&
			builder->threads[utid].wait.source == WAKE_TIMER;
		builder->graph->has_one_slot |=
			facts->slots == 1 || !builder->graph->threads[utid].has_own_slot;
	}
	add(builder, utid, OPERATION_FORK, 0)->utid = child;
	builder->threads[utid].next_child = facts->next_sibling;
	builder->threads[utid].last_child = child;
}

void children_begin_thread(struct builder *builder, uint32_t utid)
{
	const struct thread_facts *facts = &builder->survey->threads[utid];
	struct builder_thread *thread = &builder->threads[utid];

	thread->is_alive = true;
	thread->running_ts = -1;
	thread->next_child = facts->first_child;
	builder->graph->threads[utid].period_ns = facts->period_ns;
	builder->graph->threads[utid].first_sharer = facts->first_sharer;
	builder->graph->threads[utid].jobserver = facts->pool_owner ?: facts->jobserver;
	builder->graph->threads[utid].has_own_slot =
		!facts->pool_owner && (facts->is_main || !facts->jobserver);
	/* In a damaged timeline a thread can come back from the dead. It must not start twice. */
	if (builder->graph->threads[utid].operations.tail_count)
		return;
	if (builder->threads[facts->creator].is_alive) {
		add_fork(builder, facts->creator, utid);
		return;
	}
	builder->graph->threads[utid].is_root = true;
	add_delay(builder, utid, WAKE_UNKNOWN, builder->focus->wall_start_ts);
}

void children_end_thread(struct builder *builder, const struct change *end)
{
	const struct thread_facts *facts = &builder->survey->threads[end->utid];
	struct builder_thread *creator = &builder->threads[facts->creator];

	add_losses(builder, end->utid, 1);
	requests_end_row(&builder->requests, &builder->threads[end->utid].requests);
	join_children(builder, end->utid);
	add_joins(builder, end->utid, &builder->threads[end->utid].last_joins);
	add(builder, end->utid, OPERATION_END, 0);
	builder->threads[end->utid].is_alive = false;
	if (end->flags & CHANGE_CUT || facts->was_killed || !creator->is_alive)
		return;

	utid_list *joins = ends_during_sleep(builder, end->utid) ? &creator->last_joins
			   : creator->awaits_input		 ? &creator->late_joins
								 : &creator->joins;

	*ARRAY_PUSH(*joins) = end->utid;
	builder->graph->threads[end->utid].is_joined = true;
}
