/* Switches, wake-ups and migrations. */
#include "analyzer/model/internal.h"

static void migrate(struct model *model, struct thread *thread, int32_t cpu)
{
	struct change moved = { .ts = model->now,
				.utid = thread - model->threads.items,
				.cpu = (int16_t)cpu,
				.state = STATE_MOVED };

	if (model->phase == MODEL_RECORDING && thread->current.state != STATE_NONE)
		timeline_add(&model->timeline, &moved);
	thread->cpu = (int16_t)cpu;
}

/* A new thread's queue is not known until it runs, or moves. */
static void set_first_cpu(struct model *model, struct thread *thread, int32_t cpu)
{
	thread->cpu = thread->current.cpu = (int16_t)cpu;
	stretch_amend(model, thread);
}

static inline void switch_out(struct model *model, struct cpu *cpu, const struct event *event)
{
	static const uint8_t states[] = {
		[TASK_NOT_KNOWN] = STATE_UNKNOWN,   [TASK_RUNNABLE] = STATE_RUNNABLE,
		[TASK_PREEMPTED] = STATE_PREEMPTED, [TASK_SLEEPING] = STATE_SLEEPING,
		[TASK_BLOCKED] = STATE_BLOCKED,	    [TASK_IDLE] = STATE_IDLE,
		[TASK_STOPPED] = STATE_STOPPED,	    [TASK_TRACED] = STATE_TRACED,
		[TASK_PARKED] = STATE_PARKED,	    [TASK_ZOMBIE] = STATE_NONE,
		[TASK_DEAD] = STATE_NONE,
	};
	struct thread *thread = thread_at(model, cpu->utid);
	enum task_state left = event->sched_switch.prev_state;

	task_set_name(thread, event->sched_switch.prev_name);
	if (unlikely(thread->current.detail == EVENT_NO_PRIORITY)) {
		thread->current.detail = event->sched_switch.prev_priority;
		stretch_amend(model, thread);
	}
	stretch_begin(model, thread,
		      (struct change){ .state = states[left], .cpu = thread->cpu, .left = left });
	cpu->just_blocked = cpu->utid;
	if (unlikely(left == TASK_NOT_KNOWN))
		model_count_anomaly(model, ANOMALY_UNKNOWN_STATE);
	if (unlikely(left >= TASK_ZOMBIE)) {
		/* Only a process's main thread waits to be reaped. */
		if (left == TASK_ZOMBIE)
			task_set_pid(model, cpu->utid, thread->tid);
		task_end(model, thread, model->now);
	}
}

/* The wake-up that came before the switch-out did count: the thread never slept. */
static void apply_early_wake(struct model *model, struct thread *thread)
{
	thread->current.state = STATE_RUNNABLE;
	thread->current.flags |= CHANGE_WOKEN;
	thread->current.source = thread->early_wake.source;
	thread->current.other = thread->early_wake.other;
	thread->current.context = thread->early_wake.context;
	thread->current.detail = 0;
	thread->has_early_wake = false;
	stretch_amend(model, thread);
}

static void repair_before_switch_in(struct model *model, struct thread *thread)
{
	if (thread->current.state == STATE_RUNNING) {
		cpu_open_gap(model, thread->current.cpu);
	} else if (!state_is_blocked(thread->current.state) || model->lacks_wakers) {
		return;
	} else if (thread->has_early_wake && thread->early_wake_losses == model->losses) {
		apply_early_wake(model, thread);
	} else {
		/* With the wake-up missing, sleep cannot be told from waiting for a CPU. */
		model_count_anomaly(model, ANOMALY_MISSING_WAKEUP);
		stretch_mark_unknown(model, thread, CHANGE_NO_WAKE);
	}
}

static inline uint32_t switch_in(struct model *model, const struct event *event)
{
	struct slice name = event->sched_switch.next_name;
	struct thread *thread = task_find(model, event->sched_switch.next_tid, name);

	task_set_name(thread, name);
	if (unlikely(model->losses))
		stretch_apply_losses(model, thread, NULL);
	if (unlikely(!state_is_queued(thread->current.state)))
		repair_before_switch_in(model, thread);
	/* If this CPU idled while the thread was queued here, another may have had it meanwhile. */
	if (unlikely(model->cpus.items[event->cpu].left_idle_ts - thread->since.ts >
		     MAX_PLACING_NS))
		stretch_doubt_queue(model, thread,
				    cpus_may_have_hidden(model, event->cpu, thread->since.ts));
	if (unlikely(thread->cpu != event->cpu)) {
		stretch_doubt_queue(model, thread, false);
		if (thread->cpu == CHANGE_NO_CPU)
			set_first_cpu(model, thread, event->cpu);
		else
			migrate(model, thread, event->cpu);
	}
	thread->has_early_wake = false;
	stretch_begin(model, thread,
		      (struct change){ .state = STATE_RUNNING,
				       .cpu = thread->cpu,
				       .detail = event->sched_switch.next_priority });
	return thread - model->threads.items;
}

void schedule_switch(struct model *model, const struct event *event)
{
	struct cpu *cpu = &model->cpus.items[event->cpu];
	int32_t prev = event->sched_switch.prev_tid, next = event->sched_switch.next_tid;

	if (unlikely(prev < 0 || next < 0)) {
		if (next < 0 || !event_is_switch_from_unknown(event)) {
			model_count_anomaly(model, ANOMALY_BAD_EVENT);
			cpu_open_gap(model, event->cpu);
			return;
		}
		cpu_end_unknown_run(model, event->cpu);
	} else if (unlikely(cpu->tid != prev)) {
		cpu_correct(model, event->cpu, prev, event->sched_switch.prev_name);
	}
	if (unlikely(event->pid > 0) && event->tid == prev && prev > 0) {
		task_set_pid(model, cpu->utid, event->pid);
		model->has_switch_pids = true;
	}
	cpu->just_blocked = 0;
	if (cpu->utid)
		switch_out(model, cpu, event);
	cpu->utid = 0;
	cpu->previous_tid = prev;
	cpu->left_idle_ts = prev ? cpu->left_idle_ts : model->now;
	cpu->tid = next;
	cpu->utid = next ? switch_in(model, event) : 0;
	cpu->work[CONTEXT_TASK].block_until_ts = 0;
	if (unlikely(model->is_scope_only))
		cpu_show_use(model, event->cpu);
	cpu->last_seen = model_moment(model);
}

/* Whether the wake-up begins a time in the queue. */
static inline bool wake_takes_effect(struct model *model, struct thread *thread,
				     const struct event *event)
{
	unsigned state = thread->current.state;
	bool is_first_half = event->type == EVENT_WAKING;

	if (state_is_blocked(state)) {
		if (!thread->has_early_wake || is_first_half)
			return true;
		apply_early_wake(model, thread);
		return false;
	}
	if (state == STATE_NONE || state == STATE_UNKNOWN)
		return true;
	/* A thread can be woken again only after it has run. */
	if (is_first_half && (thread->current.flags & CHANGE_WOKEN)) {
		model_count_anomaly(model, ANOMALY_MISSING_RUN);
		stretch_mark_unknown(model, thread, 0);
		return true;
	}
	thread->has_early_wake = is_first_half && state == STATE_RUNNING;
	if (thread->has_early_wake) {
		thread->early_wake = causes_find(model, event, thread);
		thread->early_wake_losses = model->losses;
	}
	return false;
}

void schedule_wake(struct model *model, const struct event *event)
{
	if (unlikely(event->wake.tid <= 0))
		return;

	struct thread *thread = task_find(model, event->wake.tid, event->wake.name);
	bool has_target = (uint32_t)event->wake.cpu < MAX_CPUS;

	if (unlikely(!thread->name))
		task_rename(thread, event->wake.name);
	if (unlikely(thread->cpu == CHANGE_NO_CPU) && has_target) {
		cpu_at(model, event->wake.cpu);
		set_first_cpu(model, thread, event->wake.cpu);
	}
	if (!wake_takes_effect(model, thread, event))
		return;

	struct wake_cause cause = causes_find(model, event, thread);
	uint8_t flags = CHANGE_WOKEN | (event->type == EVENT_WAKEUP_NEW ? CHANGE_BIRTH : 0);

	if (unlikely(model->losses))
		stretch_apply_losses(model, thread, &cause);
	if (state_is_blocked(thread->current.state))
		stretch_set_wake_cause(model, thread, cause);
	thread->has_early_wake = false;
	stretch_begin(model, thread,
		      (struct change){ .state = STATE_RUNNABLE,
				       .cpu = thread->cpu,
				       .source = cause.source,
				       .other = cause.other,
				       .context = cause.context,
				       .flags = flags });
}

void schedule_observe_cpu(struct model *model, const struct event *event)
{
	struct cpu *cpu = &model->cpus.items[event->cpu];

	cpu->just_blocked = 0;
	if (unlikely(event->tid != cpu->tid)) {
		/* Some events come after sched_switch, but before the tasks have changed places. */
		if (event->tid < 0 || (event->type == EVENT_OTHER &&
				       event->tid == cpu->previous_tid && cpu->tid >= 0))
			return;
		if (event->type == EVENT_EXEC && event->exec.old_tid == cpu->tid && cpu->utid &&
		    event->tid > 0)
			task_take_tid(model, cpu->utid, event->tid);
		else
			cpu_correct(model, event->cpu, event->tid, slice_of(""));
	}
	if (unlikely(event->pid > 0) && cpu->utid)
		task_set_pid(model, cpu->utid, event->pid);
	if (cpu->state == STATE_CPU_KNOWN)
		cpu->last_seen = model_moment(model);
}

/* A thread that is woken has been away for long, so it has left the CPU's caches. */
void model_prefetch(struct model *model, const struct event *first, const struct event *end)
{
	if (model->threads.count <= CACHED_THREADS)
		return;
	for (const struct event *event = first; event < end; event++)
		if (event->type == EVENT_WAKING)
			idmap_prefetch(&model->utids, (uint32_t)event->wake.tid);
	for (const struct event *event = first; event < end; event++) {
		if (event->type != EVENT_WAKING)
			continue;

		const struct thread *thread = thread_at(model, model_utid(model, event->wake.tid));

		__builtin_prefetch(thread);
		__builtin_prefetch(thread->comm);
		__builtin_prefetch(&thread->name);
	}
}

FLATTEN const struct event *schedule_feed_usual(struct model *model, const struct event *event,
						const struct event *end, uint64_t stops)
{
	if (model->phase != MODEL_RECORDING)
		return event;
	while (event < end && likely((size_t)event->cpu < model->cpus.count) &&
	       likely(event->ts >= model->now)) {
		enum event_type type = event->type;

		if (type != EVENT_SWITCH && type != EVENT_WAKING &&
		    (type < EVENT_SOFTIRQ_RAISE || type > EVENT_SOFTIRQ_EXIT))
			break;
		model->types_seen |= 1ULL << type;
		model->now = event->ts;
		if (type == EVENT_SWITCH) {
			schedule_switch(model, event);
		} else {
			schedule_observe_cpu(model, event);
			if (type == EVENT_WAKING)
				schedule_wake(model, event);
			else
				causes_track_softirq(model, event);
		}
		event++;
		if (stops >> type & 1)
			break;
	}
	return event;
}

void schedule_migrate(struct model *model, const struct event *event)
{
	int32_t from = event->migrate.from_cpu, to = event->migrate.to_cpu;

	if (event->migrate.tid <= 0 || (uint32_t)to >= MAX_CPUS || from == to)
		return;
	cpu_at(model, to);

	struct thread *thread = thread_at(model, model_utid(model, event->migrate.tid));

	/* A thread that has not been seen yet has no stretch to move. */
	if (thread->is_dead || thread->current.state == STATE_NONE)
		return;
	if (thread->current.state == STATE_RUNNING)
		cpu_open_gap(model, thread->current.cpu);
	if (thread->cpu == CHANGE_NO_CPU && (uint32_t)from < MAX_CPUS) {
		cpu_at(model, from);
		set_first_cpu(model, thread, from);
	}
	stretch_doubt_queue(model, thread,
			    (uint32_t)from < MAX_CPUS && thread->cpu != from &&
				    cpus_has_silent(model));
	if (thread->cpu == to)
		return;
	if (model->losses && state_is_queued(thread->current.state))
		stretch_apply_losses(model, thread, NULL);
	migrate(model, thread, to);
	thread->losses = model->cpus.items[to].losses.count;
}

void schedule_stack(struct model *model, const struct event *event)
{
	struct cpu *cpu = &model->cpus.items[event->cpu];
	struct thread *thread = thread_at(model, cpu->just_blocked);

	if (cpu->just_blocked && state_is_blocked(thread->current.state)) {
		thread->current.detail =
			sites_find(&model->sites, event->stack.functions, event->stack.count);
		stretch_amend(model, thread);
	}
	cpu->just_blocked = 0;
}
