#include "analyzer/analysis/replay/graph.h"

#include "analyzer/analysis/replay/losses.h"
#include "analyzer/analysis/replay/requests.h"
#include "analyzer/analysis/replay/served.h"
#include "analyzer/derive/quota.h"

/* Losses are added up until they are worth an operation of their own. */
#define LEAST_LOSS_NS (200 * NS_PER_US)

_Static_assert(sizeof(struct operation) == SPILL_RECORD_BYTES, "an operation is a record");

typedef ARRAY(uint32_t) utid_list;

struct builder_thread {
	int64_t work_ns;       /* since its last operation */
	int64_t running_ts;    /* from when that is still to be counted; -1 off a CPU */
	int64_t spin_ts;       /* from when its spinning is still to be counted */
	int64_t brief_spin_ns; /* that is still to be taken off its work */
	uint32_t latency_ns;   /* of its wake-ups since its last operation */
	uint32_t signals, next_child, bucket, samples;
	bool is_alive;
	bool is_blocked;   /* its wait cannot be interrupted, as in vfork() */
	bool awaits_input; /* from a device, or a thread older than its children */
	struct wait wait;
	struct wait_cursor cursor;
	uint32_t server;	      /* the thread of a daemon that it waits for, or 0 */
	int64_t served_ns;	      /* that daemon's clock, as the wait began */
	const struct long_wait *poll; /* that is still to be ended */
	bool polls_for_end;	      /* its last poll is replayed sleep by sleep */
	struct thread_losses losses;
	struct thread_requests requests;
	utid_list joins;      /* its children that have ended, still to be waited for */
	utid_list late_joins; /* those that ended while it waited for input */
};

struct builder {
	const struct survey *survey;
	const struct focus *focus;
	struct graph *graph;
	struct builder_thread *threads;
	struct occupancy occupancy;
	struct served served;
	struct spinners spinners;
	struct buckets buckets;
	uint32_t bucket;
	int64_t now, bucket_end_ts;
	struct loss_clocks clocks;
	struct requests requests;
};

static void builder_cleanup(struct builder *builder)
{
	for (uint32_t utid = 0; utid < builder->focus->utid_limit; utid++) {
		free(builder->threads[utid].joins.items);
		free(builder->threads[utid].late_joins.items);
	}
	free(builder->threads);
	occupancy_cleanup(&builder->occupancy);
	served_cleanup(&builder->served);
	histogram_cleanup(&builder->requests.pieces);
	spinners_cleanup(&builder->spinners);
}

static struct operation *append(struct builder *builder, uint32_t utid, enum operation_kind kind,
				unsigned detail)
{
	struct builder_thread *thread = &builder->threads[utid];
	struct operation operation = { 0, thread->latency_ns, kind, detail, .ns = 0 };
	int64_t work_ns = thread->work_ns;

	thread->work_ns = thread->latency_ns = 0;
	return graph_append(builder->graph, utid, operation, work_ns);
}

/* Cuts a running thread's work at each edge between buckets that it has passed. */
static void catch_up(struct builder *builder, uint32_t utid)
{
	struct builder_thread *thread = &builder->threads[utid];

	while (thread->bucket < builder->bucket) {
		int64_t edge_ts = buckets_start(&builder->buckets, ++thread->bucket);

		if (thread->bucket < builder->bucket &&
		    buckets_start(&builder->buckets, thread->bucket + 1) <= thread->running_ts)
			continue;
		thread->work_ns += MAX(edge_ts - thread->running_ts, 0);
		thread->running_ts = MAX(edge_ts, thread->running_ts);
		append(builder, utid, OPERATION_BUCKET, 0)->number = thread->bucket;
	}
}

static void count_work(struct builder *builder, uint32_t utid)
{
	struct builder_thread *thread = &builder->threads[utid];

	if (thread->running_ts < 0)
		return;
	if (unlikely(thread->bucket != builder->bucket))
		catch_up(builder, utid);
	thread->work_ns += builder->now - thread->running_ts;
	thread->running_ts = builder->now;
}

static void add_samples(struct builder *builder, uint32_t utid)
{
	uint32_t *number = &builder->threads[utid].samples;
	size_t count;
	const struct sample *samples = samples_of(builder->survey->samples, utid, &count);

	for (; *number < count && samples[*number].ts < builder->now; ++*number)
		append(builder, utid, OPERATION_SAMPLE, 0)->number = *number;
}

static struct operation *add(struct builder *builder, uint32_t utid, enum operation_kind kind,
			     unsigned detail)
{
	count_work(builder, utid);
	if (unlikely(builder->graph->has_samples))
		add_samples(builder, utid);
	return append(builder, utid, kind, detail);
}

static void add_delay(struct builder *builder, uint32_t utid, unsigned source, int64_t from_ts)
{
	int64_t ns = builder->now - MAX(from_ts, builder->focus->wall_start_ts);

	if (ns <= 0)
		return;
	add(builder, utid, OPERATION_DELAY, source)->ns = ns;
	builder->graph->has_unknown_delays |= source == WAKE_UNKNOWN;
	if (source == WAKE_DISK)
		requests_take_wait(&builder->requests, &builder->threads[utid].requests,
				   builder->graph->threads[utid].work_ns);
}

static void add_losses(struct builder *builder, uint32_t utid, double least_ns)
{
	double *lost_ns = builder->threads[utid].losses.lost_ns;

	for (unsigned loss = 0; loss < LOSSES; loss++) {
		if (unlikely(lost_ns[loss] >= least_ns)) {
			add(builder, utid, OPERATION_LOSS, loss)->ns = (int64_t)lost_ns[loss];
			builder->graph->threads[utid].lost_ns[loss] += (int64_t)lost_ns[loss];
			lost_ns[loss] = 0;
		}
	}
}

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

static bool is_in_graph(const struct builder *builder, uint32_t utid)
{
	return builder->threads[utid].is_alive ||
	       builder->graph->threads[utid].operations.tail_count;
}

static void add_dependency(struct builder *builder, uint32_t utid, uint32_t waker,
			   enum wait_kind kind)
{
	if (unlikely(!builder->threads[waker].is_alive)) {
		add(builder, utid, OPERATION_JOIN, kind)->utid = waker;
		return;
	}

	uint32_t number = ++builder->threads[waker].signals;
	struct operation *operation =
		add(builder, waker, OPERATION_SIGNAL,
		    builder->survey->threads[utid].stopped_ts == builder->now ? SIGNAL_STOPS_TICKS
									      : kind);

	operation->utid = utid;
	operation->number = number;
	operation = add(builder, utid, OPERATION_WAIT, kind);
	operation->utid = waker;
	operation->number = number;
}

static enum wait_kind kind_of_wait(const struct builder *builder, uint32_t utid)
{
	return survey_is_lock_wait(builder->survey, utid, builder->threads[utid].wait) ? WAIT_LOCK
										       : WAIT_PLAIN;
}

/* The thread's wait since `from_ts` is over, and `waker` of the graph ended it. */
static void add_wake(struct builder *builder, uint32_t utid, uint32_t waker, int64_t from_ts)
{
	const struct thread_facts *facts = builder->survey->threads;
	struct builder_thread *thread = &builder->threads[utid];

	/*
	 * It sleeps for want of a slot, which the SLOT before its next fork stands for. Any job's
	 * end would do, and what a job writes to its pipe meanwhile holds nothing up.
	 */
	if (unlikely(facts[thread->next_child].launch == LAUNCH_SLOT) && !thread->is_blocked &&
	    (facts[waker].is_reaper || survey_has_slot_of(builder->survey, waker, utid)))
		return;
	if (!unlikely(facts[utid].first_child) ||
	    !survey_tells_of_end(builder->survey, utid, waker, builder->now)) {
		/* One make wakes another only to offer it a slot. */
		if (unlikely(facts[utid].jobserver) && facts[utid].is_main &&
		    facts[waker].jobserver == facts[utid].jobserver)
			return;
		add_dependency(builder, utid, waker, kind_of_wait(builder, utid));
		return;
	}
	if (facts[thread->next_child].launch == LAUNCH_SLOT)
		return;
	join_children(builder, utid);
	if (!facts[waker].was_killed)
		add_dependency(builder, utid, waker, WAIT_PLAIN);
	else
		add_delay(builder, utid, WAKE_UNKNOWN,
			  MAX(from_ts, facts[waker].ender ? facts[facts[waker].ender].end_ts : 0));
}

/* A thread that ends sooner is seen at an earlier try. For a job slot, any job's end would do. */
static void begin_poll(struct builder *builder, uint32_t utid)
{
	const struct thread_facts *facts = builder->survey->threads;
	struct builder_thread *thread = &builder->threads[utid];
	const struct long_wait *poll = thread->poll = thread->wait.whole;

	thread->polls_for_end =
		is_in_graph(builder, poll->other) && facts[poll->other].end_ts <= poll->end_ts &&
		!facts[poll->other].was_killed && facts[thread->next_child].launch != LAUNCH_SLOT;
}

static void continue_poll(struct builder *builder, const struct step *step)
{
	uint32_t utid = step->to.utid;
	struct builder_thread *thread = &builder->threads[utid];
	const struct long_wait *poll = thread->poll;

	if (thread->polls_for_end && state_is_blocked(step->from.state)) {
		struct operation *sleep =
			add(builder, utid, OPERATION_POLL, kind_of_wait(builder, utid));

		sleep->utid = poll->other;
		sleep->number = MIN(step_duration(step) / NS_PER_US, UINT32_MAX);
	}
	if (step->to.ts < poll->end_ts)
		return;
	thread->poll = NULL;
	if (is_in_graph(builder, poll->other))
		add_wake(builder, utid, poll->other, poll->start_ts);
	else
		add(builder, utid, OPERATION_DELAY, WAKE_TASK)->ns = poll->end_ts - poll->start_ts;
}

/* Yields how much of the wait was the daemon's work. */
static int64_t add_served(struct builder *builder, uint32_t utid)
{
	struct builder_thread *thread = &builder->threads[utid];
	int64_t ns = served_add_waiter(&builder->served, thread->server, -1, builder->now) -
		     thread->served_ns;

	thread->server = 0;
	add(builder, utid, OPERATION_SERVED, thread->wait.source)->ns = ns;
	builder->graph->served_ns += ns;
	return ns;
}

static void end_wait(struct builder *builder, const struct step *step)
{
	const struct change *from = &step->from, *to = &step->to;
	struct builder_thread *thread = &builder->threads[to->utid];
	const struct long_wait *whole = state_is_blocked(from->state) ? thread->wait.whole : NULL;
	uint32_t waker = to->flags & CHANGE_WOKEN && to->other != to->utid ? to->other : 0;
	int64_t served_ns = unlikely(thread->server) ? add_served(builder, to->utid) : 0;
	const struct collision *collision =
		survey_find_collision(builder->survey, to->utid, to->ts);

	if (unlikely(collision) && is_in_graph(builder, waker) && !(whole && whole->is_poll)) {
		add_delay(builder, to->utid,
			  kind_of_wait(builder, to->utid) == WAIT_LOCK ? DELAY_SPIN : WAKE_TASK,
			  collision->start_ts);
	} else if (unlikely(whole) && (whole->is_poll || is_in_graph(builder, whole->other))) {
		if (whole->is_poll && !thread->polls_for_end)
			add_delay(builder, to->utid, WAKE_TIMER, MAX(whole->end_ts, from->ts));
	} else if (unlikely(change_has_guessed_waker(to)) && waker &&
		   builder->threads[waker].is_alive &&
		   !survey_tells_of_end(builder->survey, to->utid, waker, builder->now)) {
		add_delay(builder, to->utid, DELAY_GUESSED, from->ts);
		add_dependency(builder, to->utid, waker, WAIT_GUESSED);
		builder->graph->has_guesses = true;
	} else if (is_in_graph(builder, waker)) {
		add_wake(builder, to->utid, waker, from->ts);
	} else if (to->state != STATE_NONE || !(to->flags & CHANGE_CUT) ||
		   from->source > WAKE_TASK) {
		/* A wait that nothing ended bounds nothing, unless it is what the wall time ends
		 * in. */
		add_delay(builder, to->utid,
			  !state_is_blocked(from->state) ? WAKE_UNKNOWN : thread->wait.source ?: from->source,
			  MAX(from->ts, builder->focus->wall_start_ts) + served_ns);
	}
}

static void add_fork(struct builder *builder, uint32_t utid, uint32_t child)
{
	const struct thread_facts *facts = &builder->survey->threads[child];

	if (facts->launch != LAUNCH_SLOT && !facts->is_reaper)
		add_joins(builder, utid, &builder->threads[utid].joins);
	ARRAY_EACH(input, facts->inputs)
		add(builder, utid, OPERATION_JOIN, 0)->utid = *input;
	if (facts->launch != LAUNCH_PLAIN) {
		struct operation *slot = add(builder, utid, OPERATION_SLOT, 0);

		slot->utid = child;
		slot->number = facts->slots;
		builder->graph->has_slots = builder->graph->threads[child].takes_slot = true;
		if (facts->launch == LAUNCH_SLOT)
			builder->graph->most_slots = MAX(builder->graph->most_slots, facts->slots);
		builder->graph->has_one_slot |=
			facts->slots == 1 || !builder->graph->threads[utid].has_own_slot;
	}
	add(builder, utid, OPERATION_FORK, 0)->utid = child;
	builder->threads[utid].next_child = facts->next_sibling;
}

static void begin_thread(struct builder *builder, uint32_t utid)
{
	const struct thread_facts *facts = &builder->survey->threads[utid];
	struct builder_thread *thread = &builder->threads[utid];

	thread->is_alive = true;
	thread->running_ts = -1;
	thread->next_child = facts->first_child;
	builder->graph->threads[utid].first_sharer = facts->first_sharer;
	builder->graph->threads[utid].jobserver = facts->jobserver;
	builder->graph->threads[utid].has_own_slot = facts->is_main || !facts->jobserver;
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

static void end_thread(struct builder *builder, const struct change *end)
{
	const struct thread_facts *facts = &builder->survey->threads[end->utid];
	struct builder_thread *creator = &builder->threads[facts->creator];

	add_losses(builder, end->utid, 1);
	requests_end_row(&builder->requests, &builder->threads[end->utid].requests);
	join_children(builder, end->utid);
	add(builder, end->utid, OPERATION_END, 0);
	builder->threads[end->utid].is_alive = false;
	if (end->flags & CHANGE_CUT || facts->was_killed || !creator->is_alive)
		return;

	utid_list *joins = creator->awaits_input ? &creator->late_joins : &creator->joins;

	*ARRAY_PUSH(*joins) = end->utid;
}

static void end_queueing(struct builder *builder, const struct step *step)
{
	struct builder_thread *thread = &builder->threads[step->to.utid];
	int64_t latency_ns = (int64_t)losses_end_queueing(&thread->losses, &builder->clocks,
							  &builder->occupancy, step);

	if (likely(latency_ns + thread->latency_ns < 1 << LATENCY_BITS)) {
		thread->latency_ns += latency_ns;
		builder->graph->threads[step->to.utid].lost_ns[LOSS_LATENCY] += latency_ns;
	} else {
		thread->losses.lost_ns[LOSS_LATENCY] += (double)latency_ns;
	}
	if (unlikely(losses_total_ns(&thread->losses) >= LEAST_LOSS_NS))
		add_losses(builder, step->to.utid, LEAST_LOSS_NS);
}

/* Spinning that is too short to have edges comes just before a thread gives up and sleeps. */
static void drop_brief_spin(const struct thread_facts *facts, struct builder_thread *thread)
{
	int64_t brief_ns = MIN(facts->sampled_spin_ns, facts->running_ns) - facts->spin_ns;

	if (brief_ns <= 0 || !thread->wait.other)
		return;
	thread->brief_spin_ns += brief_ns / MAX(facts->requests, 1);
	brief_ns = MIN(thread->brief_spin_ns, thread->work_ns);
	thread->brief_spin_ns -= brief_ns;
	thread->work_ns -= brief_ns;
}

static void take_thread_step(struct builder *builder, const struct step *step)
{
	const struct change *from = &step->from, *to = &step->to;
	struct builder_thread *thread = &builder->threads[to->utid];

	if (unlikely(from->state == STATE_NONE))
		begin_thread(builder, to->utid);
	count_work(builder, to->utid);

	bool spins = builder->spinners.threads[to->utid].is_spinning;

	thread->running_ts = to->state == STATE_RUNNING && !spins ? builder->now : -1;
	if (unlikely(thread->poll))
		continue_poll(builder, step);
	if (state_is_queued(from->state) && !spins)
		end_queueing(builder, step);
	else if (from->state > STATE_PREEMPTED)
		end_wait(builder, step);
	thread->awaits_input =
		state_is_blocked(to->state) &&
		(to->other ? to->other < builder->survey->threads[to->utid].first_child
			   : to->source > WAKE_TIMER);
	if (state_is_queued(to->state)) {
		thread->losses.first_cpu = to->cpu;
		thread->losses.joined = builder->clocks;
	} else if (state_is_blocked(to->state)) {
		thread->wait = survey_next_wait(builder->survey, &thread->cursor, to);
		thread->is_blocked = to->state == STATE_BLOCKED;
		if (unlikely(builder->spinners.has_any))
			drop_brief_spin(&builder->survey->threads[to->utid], thread);
		if (unlikely(builder->served.daemons[thread->wait.other]) &&
		    !(thread->wait.whole && thread->wait.whole->is_poll)) {
			thread->server = thread->wait.other;
			thread->served_ns = served_add_waiter(&builder->served, thread->server, 1,
							      builder->now);
		}
		if (unlikely(thread->wait.whole) && thread->wait.whole->is_poll &&
		    (to->ts == thread->wait.whole->start_ts ||
		     (to->flags & CHANGE_CUT && to->ts < thread->wait.whole->end_ts)))
			begin_poll(builder, to->utid);
	} else if (unlikely(to->state == STATE_NONE)) {
		end_thread(builder, to);
	}
}

/* Spinning is no work. A thread that is queued as its spin ends has lost nothing before then. */
static void take_spin_edge(struct builder *builder)
{
	const struct spin_edge *edge = spinners_take_edge(&builder->spinners);
	struct builder_thread *thread = &builder->threads[edge->utid];

	count_work(builder, edge->utid);
	thread->running_ts = -1;
	if (edge->kind == SPIN_RELEASED) {
		add_dependency(builder, edge->utid, edge->other,
			       edge->is_for_lock ? WAIT_LOCK : WAIT_SPIN);
	} else if (edge->kind == SPIN_ENDS) {
		add_delay(builder, edge->utid, DELAY_SPIN, thread->spin_ts);
		thread->losses.joined = builder->clocks;
		if (builder->spinners.threads[edge->utid].state == STATE_RUNNING)
			thread->running_ts = builder->now;
	}
	thread->spin_ts = builder->now;
}

static void pass_time(struct builder *builder, int64_t ts)
{
	int32_t unseen = builder->occupancy.uses[true][USE_UNKNOWN];

	if (unlikely(unseen)) {
		builder->graph->blind_ns += ts - builder->now;
		builder->graph->unseen_ns += unseen * (ts - builder->now);
	}
	losses_pass_time(&builder->clocks, &builder->occupancy, &builder->spinners, builder->now,
			 ts);
	builder->now = ts;
	while (unlikely(ts > builder->bucket_end_ts))
		builder->bucket_end_ts = buckets_start(&builder->buckets, ++builder->bucket + 1);
}

static void take_spins(struct builder *builder, const struct step *step, int64_t ts)
{
	while (spinners_have_edge(&builder->spinners, ts)) {
		pass_time(builder, MAX(builder->spinners.next->ts, builder->now));
		take_spin_edge(builder);
	}
	pass_time(builder, MAX(ts, builder->now));
	spinners_take_step(&builder->spinners, step);
}

FLATTEN static void take_slice(void *state, const struct step *steps, size_t count)
{
	struct builder *builder = state;
	const int64_t wall_end_ts = builder->focus->wall_end_ts;

	EACH_STEP(step, steps, count) {
		int64_t ts = MIN(step->to.ts, wall_end_ts);

		if (unlikely(builder->spinners.has_any))
			take_spins(builder, step, ts);
		if (ts > builder->now)
			pass_time(builder, ts);

		bool is_selected = occupancy_take(&builder->occupancy, step);

		if (step->to.state == STATE_MOVED)
			continue;
		if (is_selected)
			take_thread_step(builder, step);
		else if (builder->served.daemons[step->to.utid])
			served_take_step(&builder->served, step, builder->now);
	}
}

static void prefetch(const void *state, uint32_t utid)
{
	const struct builder *builder = state;

	survey_prefetch(builder->survey, utid);
	PREFETCH(&builder->threads[utid]);
	PREFETCH(&builder->graph->threads[utid]);
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	static const struct lookahead pass = { take_slice, prefetch, NULL };
	const struct builder *builder = state;

	lookahead_take(&pass, state, builder->focus->utid_limit, steps, count);
}

/* A replay ends when the job does. Without an end in the window, it waits for every thread. */
static void choose_awaited(struct graph *graph, const struct survey *survey)
{
	bool has_end = survey->subject == SUBJECT_JOB &&
		       survey->threads[survey->last_utid].end_ts != STILL_ALIVE;

	for (uint32_t utid = 0; utid < graph->utid_limit; utid++) {
		const struct thread_facts *facts = &survey->threads[utid];
		/* If its ender is not selected, the path's last thread is the end even if it was
		 * killed. */
		bool ends_job = survey->is_final[utid] &&
				(!facts->was_killed || facts->was_signalled ||
				 (utid == survey->last_utid &&
				  !survey->focus->threads[facts->ender].selected));

		graph->threads[utid].is_awaited = graph->threads[utid].operations.tail_count &&
						  (has_end ? ends_job : !facts->is_bystander);
	}
}

int graph_build(struct graph *graph, const struct survey *survey, struct store *store,
		struct error *err)
{
	const struct focus *focus = survey->focus;
	AUTO(builder)
	struct builder builder = { survey, focus, graph,
				   mem_new(focus->utid_limit, sizeof(*builder.threads)),
				   .now = focus->wall_start_ts };
	int rc = occupancy_begin_with_quotas(&builder.occupancy, store, focus, err);

	served_begin(&builder.served, survey);
	builder.spinners = spinners_begin(survey);
	builder.buckets = survey_buckets(survey);
	builder.bucket_end_ts = buckets_start(&builder.buckets, 1);
	graph->has_unknown_delays = graph->may_lack_children =
		!survey->tells_parents && survey->outsider_ns;
	graph->utid_limit = focus->utid_limit;
	graph->threads = mem_new(focus->utid_limit, sizeof(*graph->threads));
	graph->spill = spill_new(GRAPH_BUDGET_BYTES, graph->utid_limit);
	if (rc == 0)
		rc = quota_read(store, focus, &graph->quota_cpus, &graph->quota_period_ns, err);
	if (rc == 0)
		rc = walk_all(store, focus_window(focus), take_steps, &builder, err);
	choose_awaited(graph, survey);
	graph->request_ns = requests_mean_ns(&builder.requests);
	return rc;
}

void graph_cleanup(struct graph *graph)
{
	for (uint32_t utid = 0; utid < graph->utid_limit; utid++)
		spill_list_cleanup(&graph->threads[utid].operations);
	free(graph->threads);
	spill_free(graph->spill);
}
