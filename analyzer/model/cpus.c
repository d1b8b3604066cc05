/*
 * Every event names the task that was on its CPU. When that is not the task that was last switched
 * in, a switch is missing, and the time between the two events is a gap:
 *
 *	100 switch to A    120 A wakes C    [ gap ]    170 B wakes D    200 B switches out
 *
 * A ran from 100 to 120, and is unknown from then on. B ran from 170 to 200.
 */
#include "analyzer/model/internal.h"

struct cpu *cpu_grow(struct model *model, int32_t number)
{
	while (model->cpus.count <= (size_t)number)
		*ARRAY_PUSH(model->cpus) = (struct cpu){ .tid = EVENT_UNKNOWN,
							 .previous_tid = EVENT_UNKNOWN,
							 .first_tid = EVENT_UNKNOWN };
	return &model->cpus.items[number];
}

static void set_state(struct model *model, int32_t number, struct moment when, enum state state)
{
	struct cpu *cpu = &model->cpus.items[number];
	struct change change = { .ts = when.ts, .cpu = (int16_t)number, .state = state };

	cpu->state = state;
	cpu->last_seen = when;
	if (model->phase != MODEL_RECORDING)
		return;
	cpu->was_online |= state == STATE_CPU_KNOWN || state == STATE_CPU_UNKNOWN;
	if (model->is_scope_only && state == STATE_CPU_KNOWN && !cpu->utid)
		change.state = STATE_CPU_UNKNOWN;
	cpu->shown_state = change.state;
	timeline_insert(&model->timeline, when.position, &change);
}

void cpu_show_use(struct model *model, int32_t number)
{
	const struct cpu *cpu = &model->cpus.items[number];

	if (cpu->state == STATE_CPU_KNOWN &&
	    cpu->shown_state != (cpu->utid ? STATE_CPU_KNOWN : STATE_CPU_UNKNOWN))
		set_state(model, number, model_moment(model), STATE_CPU_KNOWN);
}

/* Other tools give only a number of CPUs, from which the list is a guess. */
static bool began_offline(const struct model *model, int32_t number)
{
	return model->awaits_start && model->has_online_cpus &&
	       !cpulist_has(&model->online_cpus, number);
}

static void clear_current_task(struct model *model, struct cpu *cpu)
{
	if (cpu->utid)
		stretch_insert(model, thread_at(model, cpu->utid), cpu->last_seen,
			       (struct change){ .state = STATE_UNKNOWN,
						.cpu = (int16_t)(cpu - model->cpus.items),
						.flags = CHANGE_CUT });
	cpu->tid = EVENT_UNKNOWN;
	cpu->utid = cpu->just_blocked = cpu->net_raiser = cpu->net_sender = 0;
	memset(cpu->work, 0, sizeof(cpu->work));
}

static void add_gap(struct model *model, int32_t number)
{
	struct cpu *cpu = &model->cpus.items[number];

	*ARRAY_PUSH(model->gaps) =
		(struct gap){ .from = cpu->last_seen, .to.ts = NO_TS, .cpu = number };
	cpu->open_gap = model->gaps.count;
}

void cpu_open_gap(struct model *model, int32_t number)
{
	struct cpu *cpu = cpu_at(model, number);

	if (cpu->open_gap)
		return;
	if (cpu->state == STATE_NONE)
		cpu->last_seen = model->start;
	clear_current_task(model, cpu);
	set_state(model, number, cpu->last_seen, STATE_CPU_UNKNOWN);
	add_gap(model, number);
}

static void close_gap(struct model *model, struct cpu *cpu)
{
	if (!cpu->open_gap)
		return;

	struct gap *gap = &model->gaps.items[cpu->open_gap - 1];

	gap->to = model_moment(model);
	cpu->open_gap = 0;
	if (gap->cause == GAP_MISSING_SWITCH)
		model_count_anomaly(model, ANOMALY_MISSING_SWITCH);
}

void cpu_end_unknown_run(struct model *model, int32_t number)
{
	struct cpu *cpu = &model->cpus.items[number];

	if (cpu->state == STATE_NONE)
		set_state(model, number, model->start, STATE_CPU_UNKNOWN);
	else if (cpu->state == STATE_CPU_KNOWN)
		cpu_open_gap(model, number);
	close_gap(model, cpu);
	set_state(model, number, model_moment(model), STATE_CPU_KNOWN);
}

void cpu_lose_events(struct model *model, int32_t number, int64_t count)
{
	cpu_open_gap(model, number);

	struct cpu *cpu = &model->cpus.items[number];
	struct gap *gap = &model->gaps.items[cpu->open_gap - 1];

	if (gap->cause != GAP_LOST_EVENTS) {
		gap->cause = GAP_LOST_EVENTS;
		*ARRAY_PUSH(cpu->losses) = cpu->open_gap - 1;
		model->losses++;
	}
	if (count < 0 || gap->lost_events < 0 ||
	    __builtin_add_overflow(gap->lost_events, count, &gap->lost_events))
		gap->lost_events = EVENT_UNKNOWN;
}

/* Within exec, a thread takes its leader's tid some time before the event that says so. */
static bool is_taking_leaders_tid(const struct model *model, const struct cpu *cpu, int32_t tid)
{
	uint32_t leader = tid > 0 ? model_utid(model, tid) : 0;

	return cpu->utid && leader && thread_at(model, leader)->has_exited &&
	       process_of(model, leader)->pid == tid &&
	       model_upid(model, leader) == model_upid(model, cpu->utid) &&
	       !thread_at(model, cpu->utid)->has_exited;
}

/* A CPU's first event also tells what it ran until then, as it has not switched before. */
static bool ran_from_start(const struct model *model, int32_t number, const struct thread *thread)
{
	const struct cpu *cpu = &model->cpus.items[number];

	if (cpu->state != STATE_NONE || model->began_with_loss || cpu->has_several_tids ||
	    began_offline(model, number))
		return false;
	if (!thread)
		return true;
	return thread->start_ts == NO_TS &&
	       (thread->current.state == STATE_NONE ||
		(thread->current.state == STATE_UNKNOWN && thread->since.ts == model->start.ts));
}

static void infer_switch_in(struct model *model, int32_t number, struct thread *thread)
{
	struct cpu *cpu = &model->cpus.items[number];
	struct change running = { .state = STATE_RUNNING,
				  .cpu = (int16_t)number,
				  .detail = EVENT_NO_PRIORITY,
				  .flags = CHANGE_CUT };

	if (ran_from_start(model, number, thread)) {
		set_state(model, number, model->start, STATE_CPU_KNOWN);
		if (thread)
			stretch_insert(model, thread, model->start, running);
		return;
	}
	if (cpu->state == STATE_NONE && began_offline(model, number))
		set_state(model, number, model->start, STATE_CPU_OFFLINE);
	else if (cpu->state == STATE_NONE && model->began_with_loss)
		cpu_lose_events(model, number, EVENT_UNKNOWN);
	else if (cpu->state != STATE_CPU_OFFLINE)
		cpu_open_gap(model, number);

	struct moment gap_start = cpu->last_seen;

	close_gap(model, cpu);
	set_state(model, number, model_moment(model), STATE_CPU_KNOWN);
	if (!thread)
		return;
	if (thread->current.state == STATE_RUNNING)
		cpu_open_gap(model, thread->current.cpu);
	stretch_apply_losses(model, thread, NULL);
	/* It was switched in at some time in the gap, and if it was asleep, woken at any time. */
	if (state_is_blocked(thread->current.state))
		stretch_mark_unknown(model, thread, 0);
	else if (state_is_queued(thread->current.state))
		stretch_insert(model, thread, gap_start,
			       (struct change){ .state = STATE_UNKNOWN,
						.cpu = thread->cpu,
						.flags = CHANGE_CUT });
	stretch_begin(model, thread, running);
}

void cpu_correct(struct model *model, int32_t number, int32_t tid, struct slice name)
{
	struct cpu *cpu = &model->cpus.items[number];

	if (is_taking_leaders_tid(model, cpu, tid)) {
		task_take_tid(model, cpu->utid, tid);
		return;
	}
	/* Until the trace shows a switch, it may be one that does not record them. */
	if (!model_has_seen(model, EVENT_SWITCH) && !model->awaits_start) {
		cpu->has_several_tids |= cpu->first_tid != EVENT_UNKNOWN && cpu->first_tid != tid;
		cpu->first_tid = tid;
		return;
	}
	cpu->has_several_tids |= cpu->first_tid != EVENT_UNKNOWN && cpu->first_tid != tid;

	struct thread *thread = tid ? task_find(model, tid, name) : NULL;

	infer_switch_in(model, number, thread);
	cpu->tid = tid;
	cpu->utid = thread ? thread - model->threads.items : 0;
	cpu->last_seen = model_moment(model);
	if (thread) {
		thread->cpu = (int16_t)number;
		thread->has_early_wake = false;
	}
	if (model->is_scope_only)
		cpu_show_use(model, number);
}

void cpu_set_online(struct model *model, int32_t number, bool is_online)
{
	struct cpu *cpu = cpu_at(model, number);

	if (cpu->state == STATE_NONE) {
		bool was_offline = began_offline(model, number);

		set_state(model, number, model->start,
			  was_offline ? STATE_CPU_OFFLINE : STATE_CPU_UNKNOWN);
	}
	if (is_online == (cpu->state != STATE_CPU_OFFLINE))
		return;
	if (is_online) {
		set_state(model, number, model_moment(model), STATE_CPU_UNKNOWN);
		return;
	}
	/* The event comes after the CPU went offline, which was at its last switch to idle. */
	struct moment when = cpu->tid == 0 ? cpu->last_seen : model_moment(model);

	if (cpu->utid)
		cpu_open_gap(model, number);
	close_gap(model, cpu);
	clear_current_task(model, cpu);
	set_state(model, number, when, STATE_CPU_OFFLINE);
}

/* Tasks are frozen by then, so every CPU but the one that tells of it is idle. */
void cpus_suspend(struct model *model, bool is_suspended)
{
	model->suspended_ns += model->suspended_ts ? model->now - model->suspended_ts : 0;
	model->suspended_ts = is_suspended ? model->now : 0;
	for (int32_t number = 0; (size_t)number < model->cpus.count; number++) {
		struct cpu *cpu = &model->cpus.items[number];

		if (is_suspended && cpu->state == STATE_CPU_KNOWN) {
			cpu->last_seen = model_moment(model);
			clear_current_task(model, cpu);
			set_state(model, number, model_moment(model), STATE_CPU_OFFLINE);
			cpu->is_suspended = true;
		} else if (!is_suspended && cpu->is_suspended) {
			cpu->is_suspended = false;
			if (cpu->state != STATE_CPU_OFFLINE)
				continue;
			set_state(model, number, model_moment(model), STATE_CPU_KNOWN);
			cpu->tid = 0;
		}
	}
}

bool cpus_has_silent(const struct model *model)
{
	for (size_t number = 0; number < MAX_CPUS; number++)
		if (cpulist_has(&model->online_cpus, number) &&
		    (number >= model->cpus.count || model->cpus.items[number].state == STATE_NONE))
			return true;
	return false;
}

bool cpus_may_have_hidden(const struct model *model, int32_t except, int64_t ts)
{
	/* Where only the scope is recorded, its threads are seen on any CPU. */
	if (model->is_scope_only)
		return false;
	ARRAY_EACH(cpu, model->cpus) {
		if (!cpu->losses.count || cpu == &model->cpus.items[except])
			continue;

		int64_t end_ts = model->gaps.items[cpu->losses.items[cpu->losses.count - 1]].to.ts;

		if (end_ts == NO_TS || end_ts > ts)
			return true;
	}
	return cpus_has_silent(model);
}

void cpus_start(struct model *model)
{
	model->gaps.count = model->losses = 0;
	for (int32_t number = 0; (size_t)number < model->cpus.count; number++) {
		struct cpu *cpu = &model->cpus.items[number];
		bool was_losing = cpu->open_gap && cpu->losses.count &&
				  cpu->losses.items[cpu->losses.count - 1] == cpu->open_gap - 1;

		cpu->losses.count = cpu->open_gap = 0;
		if (cpu->state != STATE_NONE)
			set_state(model, number, model->start, cpu->state);
		if (was_losing)
			cpu_lose_events(model, number, EVENT_UNKNOWN);
	}
}

void cpus_finish(struct model *model)
{
	for (int32_t number = 0; number < MAX_CPUS; number++)
		if (cpulist_has(&model->online_cpus, number))
			cpu_at(model, number);
	for (int32_t number = 0; (size_t)number < model->cpus.count; number++) {
		struct cpu *cpu = &model->cpus.items[number];
		uint32_t first = cpu->first_tid > 0 ? model_utid(model, cpu->first_tid) : 0;

		if (cpu->state == STATE_NONE && cpu->first_tid != EVENT_UNKNOWN &&
		    model_has_seen(model, EVENT_SWITCH) &&
		    ran_from_start(model, number, first ? thread_at(model, first) : NULL))
			cpu_correct(model, number, cpu->first_tid, slice_of(""));
		if (cpu->state == STATE_NONE &&
		    (cpu->first_tid != EVENT_UNKNOWN || cpulist_has(&model->online_cpus, number)))
			set_state(model, number, model->start, STATE_CPU_UNKNOWN);
		close_gap(model, cpu);
	}
}
