#include "analyzer/analysis/replay/graph.h"

#include "analyzer/analysis/replay/builder.h"
#include "analyzer/derive/quota.h"

/* Losses are added up until they are worth an operation of their own. */
#define LEAST_LOSS_NS (200 * NS_PER_US)

_Static_assert(sizeof(struct operation) == SPILL_RECORD_BYTES, "an operation is a record");

static void builder_cleanup(struct builder *builder)
{
	for (uint32_t utid = 0; utid < builder->focus->utid_limit; utid++) {
		free(builder->threads[utid].joins.items);
		free(builder->threads[utid].late_joins.items);
		free(builder->threads[utid].last_joins.items);
	}
	free(builder->threads);
	free(builder->last_carriers);
	occupancy_cleanup(&builder->occupancy);
	served_cleanup(&builder->served);
	histogram_cleanup(&builder->requests.pieces);
	spinners_cleanup(&builder->spinners);
}

/*
 * Go's monitor wakes a thread for goroutines that another has left behind, as in a system call. It
 * looks all the time, so the wait is for that other thread, and not for all the monitor's naps.
 */
static void add_monitor_s_wake(struct builder *builder, uint32_t utid, int64_t from_ts)
{
	uint32_t last = builder->last_carriers[builder->focus->threads[utid].upid];
	const struct builder_thread *carrier = &builder->threads[last];

	if (last && last != utid) {
		add_dependency(builder, utid, last, WAIT_PLAIN);
		from_ts =
			carrier->running_ts < 0 ? MAX(from_ts, carrier->carried_ts) : builder->now;
	}
	add_delay(builder, utid, WAKE_TASK, from_ts);
}

/* The thread's wait since `from_ts` is over, and `waker` of the graph ended it. */
static void add_wake(struct builder *builder, uint32_t utid, uint32_t waker, int64_t from_ts)
{
	const struct thread_facts *facts = builder->survey->threads;

	if (unlikely(facts[waker].is_monitor) && facts[utid].is_carrier) {
		add_monitor_s_wake(builder, utid, from_ts);
		return;
	}
	if (unlikely(facts[utid].first_child) && children_take_wake(builder, utid, waker, from_ts))
		return;
	/* One make wakes another only to offer it a slot. */
	if (unlikely(facts[utid].jobserver) && facts[utid].is_main &&
	    facts[waker].jobserver == facts[utid].jobserver)
		return;
	add_dependency(builder, utid, waker, kind_of_wait(builder, utid));
}

/* A thread that ends sooner is seen at an earlier try. For a job slot, any job's end would do. */
static void begin_poll(struct builder *builder, uint32_t utid)
{
	const struct thread_facts *facts = builder->survey->threads;
	struct builder_thread *thread = &builder->threads[utid];
	const struct long_wait *poll = thread->poll = thread->wait.whole;

	thread->polls_for_end = !poll->is_guess && is_in_graph(builder, poll->other) &&
				(poll->is_for_start ||
				 ((poll->is_for_end || facts[poll->other].end_ts <= poll->end_ts) &&
				  !facts[poll->other].was_killed)) &&
				facts[thread->next_child].launch != LAUNCH_SLOT;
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
	if (poll->is_guess) {
		add(builder, utid, OPERATION_DELAY, DELAY_POLLED)->ns =
			poll->end_ts - poll->start_ts;
		builder->graph->has_guesses = true;
	}
	if (poll->is_tried_again)
		return;
	if (is_in_graph(builder, poll->other) && poll->is_for_start) {
		add_dependency(builder, utid, poll->other, WAIT_PLAIN);
		builder->graph->threads[poll->other].ready_signal =
			builder->threads[poll->other].signals;
	} else if (is_in_graph(builder, poll->other) && poll->is_guess)
		add_dependency(builder, utid, poll->other, WAIT_GUESSED);
	else if (is_in_graph(builder, poll->other))
		add_wake(builder, utid, poll->other, poll->start_ts);
	else
		add(builder, utid, OPERATION_DELAY, WAKE_TASK)->ns = poll->end_ts - poll->start_ts;
}

/* Yields how much of the wait was the daemon's work, or its queueing, which a replay decides anew.
 */
static int64_t add_served(struct builder *builder, uint32_t utid)
{
	struct builder_thread *thread = &builder->threads[utid];
	struct served_time now =
		served_add_waiter(&builder->served, thread->server, -1, builder->now);
	int64_t ns = now.work_ns - thread->served.work_ns;

	thread->server = 0;
	add(builder, utid, OPERATION_SERVED, thread->wait.source)->ns = ns;
	return ns + now.queued_ns - thread->served.queued_ns;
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

	if (unlikely(thread->barrier_waker))
		barriers_release(builder, thread->barrier_waker);
	if (unlikely(collision) && is_in_graph(builder, waker) && !(whole && whole->is_poll)) {
		add_delay(builder, to->utid,
			  kind_of_wait(builder, to->utid) == WAIT_LOCK ? DELAY_SPIN : WAKE_TASK,
			  collision->start_ts);
	} else if (unlikely(whole) &&
		   (whole->is_poll || builder->focus->threads[whole->other].selected)) {
		if (whole->is_poll && !thread->polls_for_end)
			add_delay(builder, to->utid, WAKE_TIMER, MAX(whole->end_ts, from->ts));
		if (!whole->is_poll && whole->is_guess) {
			add_delay(builder, to->utid, DELAY_GUESSED, from->ts);
			builder->graph->has_guesses = true;
		}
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

/* And not for one of its children. */
static bool is_for_input(const struct survey *survey, const struct change *wait)
{
	uint32_t first_child = survey->threads[wait->utid].first_child;

	if (!wait->other)
		return wait->source > WAKE_TIMER;
	return wait->other < first_child ||
	       (first_child && !thread_descends_from(survey->threads, wait->other, wait->utid));
}

static void take_thread_step(struct builder *builder, const struct step *step)
{
	const struct change *from = &step->from, *to = &step->to;
	const struct thread_facts *facts = &builder->survey->threads[to->utid];
	struct builder_thread *thread = &builder->threads[to->utid];

	if (unlikely(from->state == STATE_NONE))
		children_begin_thread(builder, to->utid);
	count_work(builder, to->utid);

	bool spins = builder->spinners.threads[to->utid].is_spinning;

	thread->running_ts = to->state == STATE_RUNNING && !spins ? builder->now : -1;
	if (unlikely(facts->is_carrier) && !facts->is_monitor &&
	    (from->state == STATE_RUNNING || to->state == STATE_RUNNING)) {
		builder->last_carriers[builder->focus->threads[to->utid].upid] = to->utid;
		thread->carried_ts = builder->now;
	}
	if (unlikely(thread->poll))
		continue_poll(builder, step);
	if (state_is_queued(from->state) && !spins)
		end_queueing(builder, step);
	else if (from->state > STATE_PREEMPTED)
		end_wait(builder, step);
	thread->awaits_input = state_is_blocked(to->state) && is_for_input(builder->survey, to);
	if (state_is_queued(to->state)) {
		thread->losses.first_cpu = to->cpu;
		thread->losses.joined = builder->clocks;
	} else if (state_is_blocked(to->state)) {
		thread->wait = survey_next_wait(builder->survey, &thread->cursor, to);
		thread->is_blocked = to->state == STATE_BLOCKED;
		if (unlikely(builder->spinners.has_any))
			drop_brief_spin(facts, thread);
		if (unlikely(thread->wait.marks & WAIT_BARRIER))
			barriers_arrive(builder, to->utid);
		if (unlikely(builder->served.daemons[thread->wait.other]) &&
		    !(thread->wait.whole && thread->wait.whole->is_poll)) {
			thread->server = thread->wait.other;
			thread->served = served_add_waiter(&builder->served, thread->server, 1,
							   builder->now);
		}
		if (unlikely(thread->wait.whole) && thread->wait.whole->is_poll &&
		    (to->ts == thread->wait.whole->start_ts ||
		     (to->flags & CHANGE_CUT && to->ts < thread->wait.whole->end_ts)))
			begin_poll(builder, to->utid);
	} else if (unlikely(to->state == STATE_NONE)) {
		children_end_thread(builder, to);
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
		bool ends_job = survey->is_final[utid] && !facts->was_told_to_stop &&
				(!facts->was_killed || facts->was_signalled ||
				 (utid == survey->last_utid &&
				  !survey->focus->threads[facts->ender].selected));
		struct graph_thread *thread = &graph->threads[utid];

		thread->is_awaited = thread->operations.tail_count &&
				     (has_end ? ends_job : !facts->is_bystander);
		thread->is_orphan = has_end && thread->operations.tail_count && facts->is_main &&
				    !facts->was_killed && !facts->was_signalled && facts->creator &&
				    survey->focus->threads[facts->creator].selected &&
				    survey->threads[facts->creator].end_ts < facts->end_ts &&
				    facts->end_ts < survey->last_ts;
		graph->has_orphans |= thread->is_orphan;
		thread->may_be_needed = thread->operations.tail_count && facts->was_told_to_stop;
		graph->has_guesses |= thread->may_be_needed;
		graph->optional_ns += thread->may_be_needed ? thread->work_ns : 0;
		thread->is_needed = thread->is_awaited ||
				    (thread->is_joined && graph->threads[facts->creator].is_needed);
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

	builder.last_carriers = mem_new(focus->upid_limit, sizeof(*builder.last_carriers));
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
	graph->recorded_ns = focus_wall_ns(survey->focus);
	return rc;
}

void graph_cleanup(struct graph *graph)
{
	for (uint32_t utid = 0; utid < graph->utid_limit; utid++)
		spill_list_cleanup(&graph->threads[utid].operations);
	free(graph->threads);
	spill_free(graph->spill);
}
