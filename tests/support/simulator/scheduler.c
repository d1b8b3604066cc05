/*
 * Who runs where. A task that has had its slice gives way to one that is queued, and no CPU idles
 * while a task that may run on it is queued.
 *
 * With one shared queue, any CPU gives way to the oldest task. With a queue for each CPU, a task
 * joins the CPU with the least load, and only that CPU gives way to it.
 */
#include <err.h>

#include "common/base/cpulist.h"
#include "tests/support/simulator/machine.h"

#define SLICE_NS (4 * NS_PER_MS)

void scheduler_init(struct machine *machine)
{
	for (int cpu = 0; cpu < machine->script.cpus; cpu++) {
		TAILQ_INIT(&machine->cpus[cpu].queued);
		machine->cpus[cpu].work_end_ts = machine->cpus[cpu].slice_end_ts = NEVER;
		cpu_mask_set(&machine->idle, cpu, true);
	}
}

static struct cpu_mask parse_cpus(const char *list, int cpus)
{
	struct cpulist parsed = { 0 };
	struct cpu_mask mask = { 0 };
	bool is_valid = !list || cpulist_parse(&parsed, list);
	unsigned count = 0;

	for (int cpu = 0; cpu < cpus; cpu++) {
		cpu_mask_set(&mask, cpu, !list || cpulist_has(&parsed, cpu));
		count += cpu_mask_has(&mask, cpu);
	}
	if (list && (!is_valid || !count || count != cpulist_count(&parsed)))
		errx(2, "%s is not a list of CPUs below %d", list, cpus);
	return mask;
}

struct affinity *scheduler_affinity(struct machine *machine, const char *list)
{
	struct cpu_mask cpus = parse_cpus(list, machine->script.cpus);

	ARRAY_EACH(known, machine->affinities)
		if (memcmp(&(*known)->cpus, &cpus, sizeof(cpus)) == 0)
			return *known;

	struct affinity *affinity = mem_new(1, sizeof(*affinity));

	affinity->cpus = cpus;
	TAILQ_INIT(&affinity->queued);
	*ARRAY_PUSH(machine->affinities) = affinity;
	return affinity;
}

void scheduler_set_state(struct machine *machine, struct task *task, enum run_state state)
{
	int64_t dur = machine->now - task->since_ts;

	task->account.running_ns += task->state == RUNNING ? dur : 0;
	task->account.runnable_ns += task->state == QUEUED ? dur : 0;
	if (task->state == BLOCKED)
		code_end_wait(machine, task, dur);
	task->state = state;
	task->since_ts = machine->now;
	task->ticket = machine->tickets++;
}

static void migrate(struct machine *machine, int on_cpu, struct task *task, int to_cpu)
{
	if (task->cpu != to_cpu)
		EMIT(machine, on_cpu, EVENT_MIGRATE,
		     .migrate = { task->account.tid, task->cpu, to_cpu });
	task->cpu = to_cpu;
}

/* Of CPUs with equal loads, the task stays on its own. */
static int least_loaded(const struct machine *machine, const struct task *task)
{
	const struct cpu_mask *allowed = &task->affinity->cpus;
	int best = cpu_mask_has(allowed, task->cpu) ? task->cpu : cpu_mask_first(*allowed);

	for (int cpu = 0; cpu < machine->script.cpus && machine->cpus[best].load; cpu++)
		if (machine->cpus[cpu].load < machine->cpus[best].load &&
		    cpu_mask_has(allowed, cpu))
			best = cpu;
	return best;
}

void scheduler_enqueue(struct machine *machine, int cpu, struct task *task)
{
	if (machine->quota.throttled_ts && !task->account.is_outside) {
		TAILQ_INSERT_TAIL(&machine->quota.held, task, link);
		return;
	}
	if (machine->script.has_cpu_queues)
		migrate(machine, cpu, task, least_loaded(machine, task));
	TAILQ_INSERT_TAIL(&task->affinity->queued, task, link);
	TAILQ_INSERT_TAIL(&machine->cpus[task->cpu].queued, task, cpu_link);
	machine->cpus[task->cpu].load++;
	cpu_mask_set(&machine->contended, task->cpu, true);
}

void scheduler_dequeue(struct machine *machine, struct task *task)
{
	struct processor *processor = &machine->cpus[task->cpu];

	TAILQ_REMOVE(&task->affinity->queued, task, link);
	TAILQ_REMOVE(&processor->queued, task, cpu_link);
	processor->load--;
	cpu_mask_set(&machine->contended, task->cpu, !TAILQ_EMPTY(&processor->queued));
}

static struct task *pick_next(const struct machine *machine, int cpu)
{
	struct task *oldest = NULL;

	if (machine->script.has_cpu_queues && cpu_mask_has(&machine->contended, cpu))
		return TAILQ_FIRST(&machine->cpus[cpu].queued);
	ARRAY_EACH(affinity, machine->affinities) {
		struct task *first = TAILQ_FIRST(&(*affinity)->queued);

		if (first && cpu_mask_has(&(*affinity)->cpus, cpu) &&
		    (!oldest || first->ticket < oldest->ticket))
			oldest = first;
	}
	return oldest;
}

void scheduler_give_work(struct machine *machine, struct task *task, int64_t ns)
{
	task->work_left_ns = ns;
	if (task->state != RUNNING)
		return;
	machine->cpus[task->cpu].work_end_ts = machine->now + ns;
	cpu_mask_set(&machine->ready, task->cpu, !ns);
}

static void vacate(struct machine *machine, struct task *task, enum task_state left)
{
	struct processor *processor = &machine->cpus[task->cpu];

	task->work_left_ns = processor->work_end_ts - machine->now;
	task->account.switches++;
	scheduler_set_state(machine, task,
			    left <= TASK_PREEMPTED ? QUEUED
			    : left >= TASK_ZOMBIE  ? DEAD
						   : BLOCKED);
	processor->running = NULL;
	processor->load--;
	processor->work_end_ts = processor->slice_end_ts = NEVER;
	machine->running_in_scope -= !task->account.is_outside;
	cpu_mask_set(&machine->idle, task->cpu, true);
	cpu_mask_set(&machine->ready, task->cpu, false);
	cpu_mask_set(&machine->expired, task->cpu, false);
}

static void occupy(struct machine *machine, struct task *task)
{
	struct processor *processor = &machine->cpus[task->cpu];

	scheduler_set_state(machine, task, RUNNING);
	processor->running = task;
	processor->load++;
	processor->slice_end_ts = machine->now + SLICE_NS;
	machine->running_in_scope += !task->account.is_outside;
	cpu_mask_set(&machine->idle, task->cpu, false);
	scheduler_give_work(machine, task, task->work_left_ns);
}

void scheduler_switch(struct machine *machine, int cpu, enum task_state left)
{
	struct task *prev = machine->cpus[cpu].running, *next = pick_next(machine, cpu);

	if (next) {
		scheduler_dequeue(machine, next);
		migrate(machine, cpu, next, cpu);
	}
	EMIT(machine, cpu, EVENT_SWITCH,
	     .sched_switch = { prev ? prev->account.tid : 0, next ? next->account.tid : 0, 120, 120,
			       left, recording_name(prev), recording_name(next) });
	if (prev)
		vacate(machine, prev, left);
	if (next)
		occupy(machine, next);
	if (prev && prev->state == QUEUED)
		scheduler_enqueue(machine, cpu, prev);
}

void scheduler_wake(struct machine *machine, int cpu, struct task *task, enum event_context context)
{
	EMIT(machine, cpu, EVENT_WAKING, .context = context,
	     .wake = { task->account.tid, task->cpu, recording_name(task) });
	if (task->waits_in)
		TAILQ_REMOVE(task->waits_in, task, link);
	task->waits_in = NULL;
	task->due_ts = 0;
	scheduler_set_state(machine, task, QUEUED);
	scheduler_enqueue(machine, cpu, task);
}

/* The CPUs on which some queued task may run. */
static struct cpu_mask wanted_cpus(const struct machine *machine)
{
	struct cpu_mask wanted = { 0 };

	ARRAY_EACH(affinity, machine->affinities)
		if (!TAILQ_EMPTY(&(*affinity)->queued))
			wanted = cpu_mask_or(wanted, (*affinity)->cpus);
	return wanted;
}

/* An idle CPU takes a queued task before a busy one gives way to it. -1 if all is settled. */
static int next_to_act(const struct machine *machine)
{
	struct cpu_mask wanted = wanted_cpus(machine);
	struct cpu_mask rivalled = machine->script.has_cpu_queues ? machine->contended : wanted;
	int cpu = cpu_mask_first(cpu_mask_and(machine->idle, rivalled));

	if (cpu < 0)
		cpu = cpu_mask_first(cpu_mask_and(machine->idle, wanted));
	if (cpu < 0)
		cpu = cpu_mask_first(
			cpu_mask_or(machine->ready, cpu_mask_and(machine->expired, rivalled)));
	return cpu;
}

void scheduler_settle(struct machine *machine)
{
	for (int cpu; (cpu = next_to_act(machine)) >= 0;) {
		struct task *task = machine->cpus[cpu].running;

		if (!task || !cpu_mask_has(&task->affinity->cpus, cpu))
			scheduler_switch(machine, cpu, TASK_RUNNABLE);
		else if (cpu_mask_has(&machine->ready, cpu))
			steps_take(machine, task);
		else
			scheduler_switch(machine, cpu, TASK_PREEMPTED);
	}
}

int64_t scheduler_next_ts(const struct machine *machine)
{
	int64_t ts = NEVER;

	for (int cpu = 0; cpu < machine->script.cpus; cpu++)
		ts = MIN(ts, MIN(machine->cpus[cpu].work_end_ts, machine->cpus[cpu].slice_end_ts));
	return ts;
}

void scheduler_tick(struct machine *machine)
{
	for (int cpu = 0; cpu < machine->script.cpus; cpu++) {
		struct processor *processor = &machine->cpus[cpu];

		if (processor->work_end_ts == machine->now)
			cpu_mask_set(&machine->ready, cpu, true);
		if (processor->slice_end_ts == machine->now) {
			cpu_mask_set(&machine->expired, cpu, true);
			processor->slice_end_ts = NEVER;
		}
	}
}
